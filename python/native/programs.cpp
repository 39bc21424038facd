#include "arguments.hpp"
#include "calls.hpp"
#include "options.hpp"

namespace kernsmith::python {

KERNSMITH_RECORD(Parameter, "Parameter", it.name, it.kind, it.dtype, it.lanes, it.size, it.alignment, it.is_const,
                 it.is_char, it.dimensions, it.is_layered, it.is_scaled, it.type_name());
KERNSMITH_RECORD(KernelAttributes, "KernelAttributes", it.registers, it.static_shared, it.local_memory,
                 it.max_block_threads, it.best_block_threads);
KERNSMITH_RECORD(CompileReport::Entry, "KernelReport", it.name, it.parameters, it.error);
KERNSMITH_RECORD(CompileReport, "CompileReport", it.kernels, it.templates, it.variables, it.log, it.from_cache,
                 it.references);

namespace {

// With what it was made from, which is how it pickles.
struct BoundKernel {
  Kernel kernel;
  nb::object program;
  std::string asked_name;
};

void launch(nb::handle self, nb::handle given, nb::handle keywords) {
  const Kernel& kernel = nb::inst_ptr<BoundKernel>(self)->kernel;
  Arguments arguments(given);
  if (!arguments.is_complete()) [[unlikely]] {
    from_package("_arguments", "launch_kernel")(self, given, keywords.is_valid() ? nb::borrow(keywords) : nb::dict());
    return;
  }
  const LaunchOptions options(keywords);
  without_lock([&] {
    options.queue != nullptr ? kernel.launch(*options.queue, options.geometry, arguments.get())
                             : kernel.launch(options.geometry, arguments.get());
  });
}

// Python calls this directly: going through `__call__` would pack the arguments twice more.
PyObject* call_kernel(PyObject* self, PyObject* given, PyObject* keywords) {
  try {
    if (!nb::inst_ready(self)) fail<ArgumentError>("a Kernel comes from Program.kernel");
    launch(self, given, keywords);
    Py_RETURN_NONE;
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const Error& error) {
    raise(error);
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return nullptr;
}

void bind_kernel(nb::module_& module) {
  using Self = const BoundKernel&;
  nb::class_<BoundKernel> type(module, "Kernel", nb::is_final(),
                               "A kernel that is compiled for one device. Program.kernel gives one.");
  type.def(
          "__call__",
          [](nb::pointer_and_handle<BoundKernel> self, const nb::args& given, const nb::kwargs& keywords) {
            launch(self.h, given, keywords);
          },
          nb::sig("def __call__(self, *arguments: typing.Any, threads: kernsmith.hints.ShapeLike | None = None, "
                  "grid: kernsmith.hints.ShapeLike | None = None, block: kernsmith.hints.ShapeLike | None = None, "
                  "shared: int = 0, queue: Queue | None = None, label: str | None = None, bytes: float = 0, flops: "
                  "float = 0) -> None"),
          "Checks the arguments against the signature, and queues a launch.\n\n"
          "Give `threads`, with or without `block`, or else `grid` and `block`; x comes first. `shared` counts bytes.\n"
          "A NumPy array is copied in, and back unless its pointer is const. The last three are for the profiler.")
      .def_prop_ro(
          "name", [](Self self) { return self.kernel.name(); }, "Its name in the source.")
      .def_prop_ro(
          "device", [](Self self) { return self.kernel.device(); }, "Where it runs.")
      .def_prop_ro(
          "program", [](Self self) { return self.program; },
          nb::sig("def program(self, /) -> kernsmith.program.Program"), "What it is part of.")
      .def_prop_ro(
          "parameters", [](Self self) { return self.kernel.parameters(); }, "As the compiler sees them.")
      .def_prop_ro(
          "references", [](Self self) { return self.kernel.references(); },
          "The texture and surface references that it uses.")
      .def_prop_ro(
          "attributes", [](Self self) { return self.kernel.attributes(); }, "What it needs of the device.")
      .def_prop_ro(
          "compile_log", [](Self self) { return self.kernel.compile_log(); }, "The compiler's warnings.")
      .def("__repr__",
           [](Self self) { return fmt::format("<Kernel {} on {}>", self.kernel.name(), self.kernel.device().id()); })
      .def("__reduce__",
           [](Self self) { return pickled_as(self.program.attr("kernel"), self.asked_name, self.kernel.device()); });
  reinterpret_cast<PyTypeObject*>(type.ptr())->tp_call = call_kernel;
  nb::class_<Local>(module, "Local", "For an OpenCL `__local` pointer: how many of its elements each block gets.")
      .def(nb::init<std::size_t>(), "count"_a)
      .def_ro("count", &Local::count, "Of elements.")
      .def("__reduce__", [](const Local& self) { return pickled_as(nb::type<Local>(), self.count); });
  module.def("are_plain", [](const nb::tuple& given) { return Arguments(given).is_complete(); }, "arguments"_a);
}

void bind_program(nb::module_& module) {
  using Text = const std::string&;
  nb::class_<Program>(module, "Program")
      .def("__init__", released([](Program* self, Text source, const ProgramOptions& options) {
             new (self) Program(source, options);
           }))
      .def_static("from_file", released(&Program::from_file))
      .def_static("load", released(&Program::load))
      .def_static("deserialize", released([](Text text) { return Program::deserialize(text); }))
      .def("with_options", released(&Program::with))
      .def(
          "kernel",
          [](const Program& self, Text name, Where device, nb::object owner) {
            return BoundKernel{without_lock([&] { return self.kernel(name, device); }), std::move(owner), name};
          },
          "name"_a, "device"_a.none(), "owner"_a)
      .def("variable", released([](const Program& self, Text name, const Device& device) {
             return Array(self.variable(name, device));
           }))
      .def("set",
           [](const Program& self, Text name, const nb::tuple& value, const Device& device) {
             Arguments one(value);
             without_lock([&] { self.set(name, one.get().front(), device); });
           })
      .def("bind", released([](const Program& self, Text name, const Texture& texture) { self.bind(name, texture); }))
      .def("compile",
           released([](const Program& self, Text target, Text instance) { return self.compile(target, instance); }))
      .def("generated_source", released([](const Program& self, Text target, Text instance) {
             return self.generated_source(target, instance);
           }))
      .def("serialize", released(&Program::serialize))
      .def("save", released(&Program::save))
      .def_prop_ro("language", &Program::language)
      .def_prop_ro("source", &Program::source)
      .def_prop_ro("options", &Program::options);
}

}  // namespace

void bind_programs(nb::module_& module) {
  bind_kernel(module);
  bind_program(module);
}

}  // namespace kernsmith::python
