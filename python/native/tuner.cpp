#include "arguments.hpp"
#include "calls.hpp"
#include "options.hpp"

// tuning.py gives these their faces.
namespace kernsmith::python {

KERNSMITH_RECORD(Trial, "Trial", it.values, std::string(name_of(it.outcome)), it.seconds, it.is_finalist, it.message);
KERNSMITH_RECORD(TuneProgress, "TuneProgress", it.done, it.failed, it.candidates, it.elapsed, it.best);

template <>
struct Conversion<Tunable> : MappingConversion<Values> {
  static Tunable read(nb::handle dict) {
    Tunable it;
    read_into(it.source, dict, "source");
    it.options = python::read<ProgramOptions>(dict["options"]);
    read_into(it.kernel, dict, "kernel");
    read_into(it.threads, dict, "threads");
    read_into(it.grid, dict, "grid");
    read_into(it.block, dict, "block");
    read_into(it.shared, dict, "shared");
    read_into(it.locals, dict, "locals");
    read_into(it.variables, dict, "variables");
    read_into(it.references, dict, "references");
    return it;
  }
};

template <>
struct Conversion<TuneOptions> : MappingConversion<Values> {
  static TuneOptions read(nb::handle dict) {
    TuneOptions it;
    read_into(it.space, dict, "space");
    read_into(it.where, dict, "where");
    read_into(it.budget, dict, "budget");
    read_into(it.results, dict, "results");
    read_into(it.restart, dict, "restart");
    read_into(it.reference, dict, "reference");
    read_into(it.expected, dict, "expected");
    read_into(it.ignore, dict, "ignore");
    read_into(it.rtol, dict, "rtol");
    read_into(it.atol, dict, "atol");
    read_into(it.timeout, dict, "timeout");
    read_into(it.jobs, dict, "jobs");
    read_into(it.device, dict, "device");
    return it;
  }
};

namespace {

// An exception in Python stops the search in good order, so that the file has what was found, and is raised then.
Tuning search(const Tunable& tunable, TuneOptions options, const nb::tuple& given, nb::handle progress) {
  Arguments arguments(given);
  std::exception_ptr raised;
  options.progress = [&](const TuneProgress& state) {
    try {
      if (raised) return false;
      check_signals();
      const Locked locked;
      return progress.is_none() || !progress(state).is(Py_False);
    } catch (const nb::python_error&) {
      raised = std::current_exception();
      return false;
    }
  };
  Tuning tuning = without_lock([&] { return tune(tunable, options, arguments.get()); }, Call::Whole);
  if (raised) std::rethrow_exception(raised);
  return tuning;
}

}  // namespace

void bind_tuner(nb::module_& module) {
  nb::class_<Tuning>(module, "Tuning", "What a search found.")
      .def_ro("kernel", &Tuning::kernel, "The kernel's name.")
      .def_ro("device", &Tuning::device, "What it ran on.")
      .def_ro("names", &Tuning::names, "Of the open values.")
      .def_ro("trials", &Tuning::trials,
              "The finalists, then the others that worked, each from the fastest; then those that failed.")
      .def_ro("candidates", &Tuning::candidates, "How many there are to choose from.")
      .def_ro("resumed", &Tuning::resumed, "How many of the trials came from the file.")
      .def_ro("was_stopped", &Tuning::was_stopped, "Whether `progress` ended the search.")
      .def_ro("seconds", &Tuning::seconds, "How long the search took.")
      .def_prop_ro("best", &Tuning::best, "The fastest trial. Raises ArgumentError if none worked.")
      .def(
          "plot",
          [](const Tuning& self, const std::optional<std::string>& path, const std::string& title) {
            return nb::cast<std::string>(
                from_package("_plots", "write_plot")(without_lock([&] { return self.plot(title); }), path));
          },
          "path"_a = nb::none(), "title"_a = "",
          "An SVG picture of all times, and of the times by each value. With a path, it is also written there.");
  module.def("tune", search, "tunable"_a, "options"_a, "arguments"_a, "progress"_a.none());
  nb::class_<TunedKernel>(module, "TunedKernel")
      .def("__init__", released([](TunedKernel* self, const Tunable& tunable, const std::string& file,
                                   const Device& device) { new (self) TunedKernel(tunable, file, device); }))
      .def("launch",
           [](const TunedKernel& self, const nb::tuple& given) {
             Arguments arguments(given);
             without_lock([&] { self.launch(arguments.get()); });
           })
      .def("choose",
           [](const TunedKernel& self, const nb::tuple& given) {
             Arguments arguments(given);
             const TunedKernel::Choice choice = without_lock([&] { return self.choose(arguments.get()); });
             return Anything(from_package("_records", "Choice")(choice.values, choice.mismatch));
           })
      .def("set", released([](const TunedKernel& self, const std::string& name, const Array& elements) {
             self.set(name, elements);
           }));
}

}  // namespace kernsmith::python
