#include <kernsmith/solvers/neurons.hpp>

#include "calls.hpp"
#include "host_vectors.hpp"

// The package kernsmith.neurons is the only user of these.
namespace kernsmith::python {

// As a number and the powers of its dimension.
template <>
struct Conversion<neurons::Quantity> {
  static constexpr auto name = nb::detail::const_name("tuple[float, tuple[float, ...]]");
  static neurons::Quantity read(nb::handle pair) {
    neurons::Quantity quantity(python::read<double>(pair[0]));
    for (std::size_t i = 0; i < quantity.dimension.size(); ++i)
      quantity.dimension[i] = python::read<double>(pair[1][i]);
    return quantity;
  }
  static nb::object write(const neurons::Quantity& quantity) {
    nb::list powers;
    for (const double power : quantity.dimension) powers.append(power);
    return nb::make_tuple(quantity.value, nb::tuple(powers));
  }
};

namespace {

using Words = const std::string&;

template <class Self, class T, class... Parameters>
auto giving_numpy(std::vector<T> (Self::*method)(Parameters...) const) {
  return [method](const Self& self, Parameters... arguments) {
    return Anything(to_numpy(without_lock([&] { return (self.*method)(arguments...); })));
  };
}

void bind_neuron_variables(nb::module_& module) {
  using namespace neurons;
  nb::class_<Variables>(module, "NeuronVariables")
      .def("size", released(&Variables::size))
      .def("name", &Variables::name)
      .def("units", released([](const Variables& self) {
             Constants all;
             for (const auto& [name, dimension] : self.variables()) all[name] = {1, dimension};
             return all;
           }))
      .def("unit_of", released([](const Variables& self, Words name) { return Quantity(1, self.dimension_of(name)); }))
      .def("define", released(&Variables::define))
      .def("where", giving_numpy(&Variables::where))
      .def("get", giving_numpy(&Variables::get))
      .def("set",
           [](const Variables& self, Words name, nb::handle values) {
             without_lock([&, numbers = vector_of<double>(values)] { self.set(name, numbers); });
           })
      .def("set_formula", released([](const Variables& self, Words name, Words formula, Words condition) {
             self.set(name, formula, condition);
           }));
  nb::class_<Group, Variables>(module, "NeuronGroup")
      .def("__init__", released([](Group* self, std::int64_t size, Words equations, Words threshold, Words reset,
                                   Words refractory, Words method, const Constants& constants, Words name) {
             new (self) Group(size, equations, {threshold, reset, refractory, method, constants, name});
           }))
      .def("slice", released(&Group::slice))
      .def("method", &Group::method);
  nb::class_<Synapses, Variables>(module, "NeuronSynapses")
      .def("__init__", released([](Synapses* self, const Group& source, const Group& target, Words model, Words on_pre,
                                   const Quantity& delay, const Constants& constants, Words name) {
             new (self) Synapses(source, target, {model, on_pre, delay, constants, name});
           }))
      .def("connect", released([](const Synapses& self, Words condition, Words probability, Words target) {
             self.connect({condition, probability, target});
           }))
      .def("connect_pairs",
           [](const Synapses& self, nb::handle sources, nb::handle targets) {
             without_lock([&, i = vector_of<std::int64_t>(sources), j = vector_of<std::int64_t>(targets)] {
               self.connect(i, j);
             });
           })
      .def("sources", giving_numpy(&Synapses::sources))
      .def("targets", giving_numpy(&Synapses::targets));
}

void bind_neuron_monitors(nb::module_& module) {
  using namespace neurons;
  nb::class_<SpikeMonitor>(module, "SpikeMonitor")
      .def(nb::init<const Group&>())
      .def("size", released(&SpikeMonitor::size))
      .def("cells", giving_numpy(&SpikeMonitor::cells))
      .def("times", giving_numpy(&SpikeMonitor::times))
      .def("counts", giving_numpy(&SpikeMonitor::counts))
      .def("clear", released(&SpikeMonitor::clear));
  nb::class_<StateMonitor>(module, "StateMonitor")
      .def("__init__",
           [](StateMonitor* self, const Group& group, const std::vector<std::string>& variables, nb::handle cells,
              std::int64_t every) {
             without_lock([&, chosen = vector_of<std::int64_t>(cells)] {
               new (self) StateMonitor(group, variables, chosen, every);
             });
           })
      .def("times", giving_numpy(&StateMonitor::times))
      .def("values", giving_numpy(&StateMonitor::values))
      .def("clear", released(&StateMonitor::clear));
}

std::vector<neurons::Part> parts_in(const nb::list& given) {
  using namespace neurons;
  std::vector<Part> parts;
  for (const nb::handle each : given) {
    parts.push_back(nb::isinstance<Group>(each)          ? Part(nb::cast<Group>(each))
                    : nb::isinstance<Synapses>(each)     ? nb::cast<Synapses>(each)
                    : nb::isinstance<SpikeMonitor>(each) ? Part(nb::cast<SpikeMonitor>(each))
                                                         : nb::cast<StateMonitor>(each));
  }
  return parts;
}

}  // namespace

void bind_neurons(nb::module_& module) {
  using Self = neurons::Network;
  bind_neuron_variables(module);
  bind_neuron_monitors(module);
  module.def("neuron_units", &neurons::units);
  module.def("neuron_seed", [](nb::handle value) { neurons::seed(read<std::uint64_t>(value)); });
  module.def("neuron_quantity", [](Words formula) { return neurons::Quantity(formula); });
  module.def("describe_unit", [](const neurons::Quantity& quantity) { return neurons::describe(quantity.dimension); });
  nb::class_<Self>(module, "NeuronNetwork")
      .def(
          "__init__",
          [](Self* self, const nb::list& given, double dt, DType dtype, Where device) {
            without_lock([&, parts = parts_in(given)] { new (self) Self(parts, {dt, dtype, device.device}); });
          },
          "parts"_a, "dt"_a, "dtype"_a, "device"_a.none())
      .def(
          "run",
          [](const Self& self, double duration, nb::handle progress) {
            without_lock([&] { self.run(duration, {progress_to(progress)}); }, Call::Whole);
          },
          "duration"_a, "progress"_a.none())
      .def("add", [](const Self& self,
                     const nb::list& given) { without_lock([&, parts = parts_in(given)] { self.add(parts); }); })
      .def("time", released(&Self::time))
      .def("dt", &Self::dt)
      .def("device", &Self::device)
      .def("plot", released(&Self::plot));
}

}  // namespace kernsmith::python
