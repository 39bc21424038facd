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

PyObject* call_kernel(PyObject* self, PyObject* const* objects, std::size_t count, PyObject* keywords);

struct BoundKernel {
  // Python calls this with the arguments where they are. Through `__call__` they would be packed into a tuple and a
  // dict.
  vectorcallfunc call;
  Kernel kernel;
  // What it was made from, which is how it pickles.
  nb::object program;
  std::string asked_name;
};

void launch(nb::handle self, std::span<PyObject* const> given, std::span<PyObject* const> names) {
  PyObject* const* values = given.data() + given.size();
  Arguments arguments(given);
  if (!arguments.is_complete()) [[unlikely]] {
    nb::list positional;
    nb::dict keywords;
    for (PyObject* each : given) positional.append(nb::handle(each));
    for (PyObject* name : names) keywords[name] = nb::handle(*values++);
    from_package("_arguments", "launch_kernel")(self, positional, keywords);
    return;
  }
  const Kernel& kernel = nb::inst_ptr<BoundKernel>(self)->kernel;
  const LaunchOptions options(names, values);
  without_lock(
      [&] {
        options.queue != nullptr ? kernel.launch(*options.queue, options.geometry, arguments.get())
                                 : kernel.launch(options.geometry, arguments.get());
      },
      Call::Brief);
}

PyObject* call_kernel(PyObject* self, PyObject* const* objects, std::size_t count, PyObject* keywords) {
  try {
    launch(self, {objects, static_cast<std::size_t>(PyVectorcall_NARGS(count))},
           keywords != nullptr ? items_of(keywords) : std::span<PyObject* const>());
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

// Where nanobind puts the content of an object is the same for all, and shows in any one.
void use_vectorcall(nb::handle kernel_type) {
  auto* type = reinterpret_cast<PyTypeObject*>(kernel_type.ptr());
  const nb::object sample = nb::inst_alloc(kernel_type);
  type->tp_vectorcall_offset =
      reinterpret_cast<char*>(&nb::inst_ptr<BoundKernel>(sample)->call) - reinterpret_cast<char*>(sample.ptr());
  type->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
  type->tp_call = PyVectorcall_Call;
  // So that there is none without a kernel in it.
  type->tp_new = nullptr;
}

void bind_kernel(nb::module_& module) {
  using Self = const BoundKernel&;
  nb::class_<BoundKernel> type(module, "Kernel", nb::is_final(),
                               "A kernel that is compiled for one device. Program.kernel gives one.");
  type.def(
          "__call__",
          [](nb::handle self, const nb::args& given, const nb::kwargs& keywords) { self(*given, **keywords); },
          nb::sig("def __call__(self, *arguments: typing.Any, threads: kernsmith._hints.ShapeLike | None = None, "
                  "grid: kernsmith._hints.ShapeLike | None = None, block: kernsmith._hints.ShapeLike | None = None, "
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
          nb::sig("def program(self, /) -> kernsmith._program.Program"), "What it is part of.")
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
  use_vectorcall(type);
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
      .def("with_options", released(&Program::replace))
      .def(
          "kernel",
          [](const Program& self, Text name, Where device, nb::object owner) {
            return BoundKernel{call_kernel, without_lock([&] { return self.kernel(name, device); }), std::move(owner),
                               name};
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
