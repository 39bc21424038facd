#include <kernsmith/solvers/ode.hpp>

#include "calls.hpp"
#include "host_vectors.hpp"

// The package kernsmith.ode is the only user of these.
namespace kernsmith::python {
namespace {

// With mpi4py's `send` and `recv`.
ode::Team team_of(nb::handle comm) {
  if (comm.is_none()) return {};
  return {read<int>(comm.attr("Get_rank")()), read<int>(comm.attr("Get_size")()),
          [comm](int to, std::string_view message) {
            const Locked locked;
            comm.attr("send")(nb::bytes(message.data(), message.size()), to);
          },
          [comm](int from) {
            const Locked locked;
            const auto bytes = nb::cast<nb::bytes>(comm.attr("recv")(nb::none(), from));
            return std::string(bytes.c_str(), bytes.size());
          }};
}

ode::Options ode_options_of(nb::handle given) {
  ode::Options options{.times = vector_of<double>(given["times"]),
                       .method = ode::parse_method(read<std::string>(given["method"])),
                       .data = vector_of<double>(given["data"]),
                       .sigma = vector_of<double>(given["sigma"]),
                       .team = team_of(given["comm"])};
#define KS_TAKE(name) read_into(options.name, given, #name)
  KS_TAKE(select), KS_TAKE(start), KS_TAKE(dtype), KS_TAKE(rtol), KS_TAKE(atol), KS_TAKE(dt), KS_TAKE(max_steps);
  KS_TAKE(seed), KS_TAKE(summaries), KS_TAKE(statistics), KS_TAKE(keep_values), KS_TAKE(save), KS_TAKE(save_runs);
  KS_TAKE(keep_runs), KS_TAKE(checkpoint), KS_TAKE(batch);
#undef KS_TAKE
  options.progress = progress_to(given["progress"]);
  return options;
}

ode::Sweep sweep_of(nb::handle given, const Device& device) {
  ode::Sweep sweep;
  read_into(sweep.values, given, "values"), read_into(sweep.samples, given, "samples");
  read_into(sweep.repeats, given, "repeats");
  const auto columns = read<std::vector<std::string>>(given["columns"]);
  if (const nb::object table = given["table"]; nb::isinstance<nb::str>(table)) {
    sweep.table = without_lock([&, path = read<std::string>(table)] { return ode::Table::load(path, columns); });
  } else if (!table.is_none()) {
    sweep.table = ode::Table{columns, to_array(table, device)};
  }
  for (const nb::handle axis : given["grid"])
    sweep.grid.push_back({read<std::string>(axis[0]), vector_of<double>(axis[1])});
  for (const nb::handle draw : given["random"]) {
    const auto kind = static_cast<ode::Draw::Kind>(read_choice(draw[1], "uniform loguniform normal lognormal"));
    sweep.random.push_back({read<std::string>(draw[0]), kind, read<double>(draw[2]), read<double>(draw[3])});
  }
  return sweep;
}

Anything fields_of(const ode::Result& result) {
  const auto maybe = [](const std::optional<Array>& array) { return array ? wrap(*array) : nb::none(); };
  nb::dict counts;
  for (const auto& [status, count] : result.counts) counts[nb::int_(static_cast<int>(status))] = count;
  nb::object statistics = nb::none();
  if (const std::optional<ode::Statistics>& all = result.statistics) {
    nb::list quantiles;
    for (const std::vector<double>& level : all->quantiles) quantiles.append(to_numpy(level));
    statistics = nb::make_tuple(to_numpy(all->mean), to_numpy(all->stddev), to_numpy(all->min), to_numpy(all->max),
                                quantiles, all->sampled);
  }
  return nb::make_tuple(result.selection, result.swept, result.runs, counts, result.resumed, maybe(result.values),
                        maybe(result.status), maybe(result.steps), maybe(result.inputs), maybe(result.distances),
                        maybe(result.summaries), statistics);
}

}  // namespace

void bind_ode(nb::module_& module) {
  using Self = ode::Model;
  nb::class_<ode::Result>(module, "OdeResult")
      .def("fields", &fields_of)
      .def("describe_failures", &ode::Result::describe_failures)
      .def("plot", &ode::Result::plot);
  module.def("ode_even_times", [](double until, std::int64_t steps, double start) {
    return Anything(to_numpy(ode::even_times(until, steps, start)));
  });
  nb::class_<Self>(module, "OdeModel")
      .def("__init__",
           released([](Self* self, const std::string& text, const std::string& name) { new (self) Self(text, name); }))
      .def_static("load", released(&ode::load))
      .def("text", [](const Self& self) { return nb::bytes(self.text().data(), self.text().size()); })
      .def("name", &Self::name)
      .def("default_selection", &Self::default_selection)
      .def("symbols",
           [](const Self& self) {
             nb::list all;
             for (const ode::Symbol& each : without_lock([&] { return self.symbols(); }))
               all.append(nb::make_tuple(each.name, each.kind, each.value, each.is_settable));
             return Anything(all);
           })
      .def("simulate", [](const Self& self, const nb::dict& given) {
        ode::Options options = ode_options_of(given);
        const auto where = read<Where>(given["device"]);
        const Array* table = array_of(given["table"]);
        const Device device = where.device       ? *where.device
                              : table != nullptr ? table->device()
                                                 : Device::best({.float64 = options.dtype == DType::Float64});
        const ode::Sweep sweep = sweep_of(given, device);
        options.device = device;
        return without_lock([&] { return self.simulate(options, sweep); }, Call::Whole);
      });
}

}  // namespace kernsmith::python
