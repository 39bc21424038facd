#include <kernsmith/solvers/snp.hpp>

#include "calls.hpp"

// The package kernsmith.snp is the only user of these.
namespace kernsmith::python {
namespace {

#define KS_TAKE(name) read_into(options.name, given, #name)

Anything run_system(const snp::System& system, const Where& device, const nb::dict& given) {
  snp::RunOptions options{.device = device.device, .progress = progress_to(given["progress"])};
  KS_TAKE(runs), KS_TAKE(max_steps), KS_TAKE(seed), KS_TAKE(max_spikes), KS_TAKE(keep_history), KS_TAKE(keep_trains);
  const snp::Runs runs = without_lock([&] { return snp::run(system, options); });
  return nb::make_tuple(wrap(runs.endings), wrap(runs.steps), wrap(runs.spikes), wrap(runs.totals),
                        wrap(runs.intervals), wrap_or_none(runs.history), wrap_or_none(runs.trains));
}

Anything explore_system(const snp::System& system, const Where& device, const nb::dict& given) {
  snp::ExploreOptions options{.device = device.device, .progress = progress_to(given["progress"])};
  KS_TAKE(max_states), KS_TAKE(max_spikes), KS_TAKE(max_steps), KS_TAKE(max_transitions), KS_TAKE(keep_transitions);
  const snp::Exploration found = without_lock([&] { return snp::explore(system, options); });
  return nb::make_tuple(wrap(found.spikes), wrap(found.waits), wrap(found.halts), wrap(found.parents),
                        wrap_or_none(found.transitions), found.transition_count, found.depth, found.limits);
}

#undef KS_TAKE

snp::System system_of_matrix(const Anything& configuration, const Anything& matrix, const nb::list& given) {
  std::vector<snp::MatrixRule> rules;
  for (const nb::handle rule : given)
    rules.push_back({read<std::int64_t>(rule[0]), read<std::string>(rule[1]), read<std::int64_t>(rule[2])});
  return snp::System::from_matrix(read<Shape>(configuration), read<std::vector<Shape>>(matrix), rules);
}

}  // namespace

void bind_snp(nb::module_& module) {
  nb::class_<snp::System>(module, "SnpSystem")
      .def_static("from_json", released([](const std::string& text) { return snp::System::from_json(text); }))
      .def_static("from_matrix", system_of_matrix)
      .def_static("load", released([](const std::vector<std::string>& paths) {
                    return paths.size() == 1 ? snp::load(paths[0]) : snp::load(paths.at(0), paths.at(1), paths.at(2));
                  }))
      .def_prop_ro("names", [](const snp::System& self) { return self.names(); })
      .def_prop_ro("outputs", &snp::System::outputs)
      .def("run", run_system, "device"_a.none(), "options"_a)
      .def("explore", explore_system, "device"_a.none(), "options"_a)
      .def(
          "dot",
          [](const snp::System& self, const Array& spikes, const Array& waits, const Array& halts,
             const Anything& transitions, const std::vector<std::string>& limits) {
            const snp::Exploration found{spikes, waits, halts, halts, array_or_none(transitions), 0, 0, limits};
            return without_lock([&] { return snp::dot(self, found); });
          },
          "spikes"_a, "waits"_a, "halts"_a, "transitions"_a.none(), "limits"_a);
}

}  // namespace kernsmith::python
