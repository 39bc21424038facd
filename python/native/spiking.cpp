#include <kernsmith/solvers/spiking.hpp>

#include "calls.hpp"
#include "host_vectors.hpp"

// The package kernsmith.nengo is the only user of these.
namespace kernsmith::python {

template <>
struct Conversion<spiking::Signal> {
  static constexpr auto name = nb::detail::const_name("tuple[int, ...]");
  static spiking::Signal read(nb::handle tuple) {
    if (tuple.is_none()) return {};
    const auto at = [&](int index) { return nb::cast<std::int64_t>(tuple[index]); };
    return {at(0), at(1), at(2), at(3), at(4), at(5)};
  }
};

namespace {

// The members of an operator, in their order. Each converts to the type that is asked for.
class Members {
 public:
  explicit Members(nb::handle tuple) : tuple_(tuple) {}

  struct Member {
    nb::object value;

    template <class T>
    operator T() const {
      if constexpr (std::is_same_v<T, std::vector<double>> || std::is_same_v<T, std::vector<std::int64_t>>) {
        return vector_of<typename T::value_type>(value);
      } else if constexpr (std::is_same_v<T, std::array<std::int64_t, 2>>) {
        return {read<std::int64_t>(value[0]), read<std::int64_t>(value[1])};
      } else {
        return read<T>(value);
      }
    }
  };

  Member operator[](std::size_t index) const { return {tuple_[index]}; }

 private:
  nb::handle tuple_;
};

spiking::NeuronType neuron_type_of(std::string_view kind, const std::vector<double>& numbers) {
  using namespace spiking;
  const auto n = [&](std::size_t index) { return numbers.at(index); };
  if (kind == "LIF") return Lif{n(0), n(1), n(2), n(3)};
  if (kind == "LIFRate") return LifRate{n(0), n(1), n(2)};
  if (kind == "AdaptiveLIF") return AdaptiveLif{{n(0), n(1), n(2), n(3)}, n(4), n(5)};
  if (kind == "AdaptiveLIFRate") return AdaptiveLifRate{{n(0), n(1), n(2)}, n(3), n(4)};
  if (kind == "RectifiedLinear") return RectifiedLinear{n(0)};
  if (kind == "SpikingRectifiedLinear") return SpikingRectifiedLinear{n(0)};
  if (kind == "Sigmoid") return Sigmoid{n(0)};
  if (kind == "Tanh") return Tanh{n(0)};
  if (kind == "Izhikevich") return Izhikevich{n(0), n(1), n(2), n(3)};
  if (kind == "RegularSpiking") return RegularSpiking{n(0)};
  if (kind == "StochasticSpiking") return StochasticSpiking{n(0)};
  if (kind == "PoissonSpiking") return PoissonSpiking{n(0)};
  fail<ArgumentError>("there is no neuron type {}", kind);
}

// The function gets a copy of the inputs, and returns the outputs.
spiking::HostStep host_step_of(const nb::tuple& members) {
  const Members m(members);
  spiking::HostStep step{m[0], m[1]};
  for (const nb::handle output : members[2])
    step.outputs.push_back({read<spiking::Signal>(output[0]), static_cast<spiking::Access>(read<int>(output[1]))});
  step.function = [kept = keep(members[3])](std::span<const double> inputs, std::span<double> outputs) {
    const Locked locked;
    const nb::handle function(static_cast<PyObject*>(kept.get()));
    const std::vector<double> results =
        vector_of<double>(function(to_numpy(std::vector(inputs.begin(), inputs.end()))));
    if (results.size() != outputs.size())
      fail<ArgumentError>("a host step gave {} numbers for {}", results.size(), outputs.size());
    std::ranges::copy(results, outputs.begin());
  };
  return step;
}

spiking::Operator operator_of(std::string_view kind, const nb::tuple& members) {
  using namespace spiking;
  const Members m(members);
  if (kind == "Clock") return Clock{m[0], m[1]};
  if (kind == "Fill") return Fill{m[0], m[1]};
  if (kind == "Copy") return Copy{m[0], m[1], m[2], m[3], m[4]};
  if (kind == "Multiply") return Multiply{m[0], m[1], m[2]};
  if (kind == "Dot") return Dot{m[0], m[1], m[2]};
  if (kind == "SparseDot") return SparseDot{m[0], m[1], m[2], m[3], m[4]};
  if (kind == "Convolve") return Convolve{m[0], m[1], m[2], m[3], m[4], m[5], m[6], m[7], m[8], m[9], m[10]};
  if (kind == "Neurons") return Neurons{neuron_type_of(read<std::string>(members[0]), m[1]), m[2], m[3], m[4]};
  if (kind == "LinearFilter") return LinearFilter{m[0], m[1], m[2], m[3], m[4], m[5], m[6], m[7]};
  if (kind == "FirFilter") return FirFilter{m[0], m[1], m[2], m[3]};
  if (kind == "Noise") return Noise{m[0], m[1], m[2], m[3], read<std::optional<std::uint32_t>>(members[4])};
  if (kind == "Playback") return Playback{m[0], m[1], m[2]};
  if (kind == "Piecewise") return Piecewise{m[0], m[1], m[2]};
  if (kind == "Pes") return Pes{m[0], m[1], m[2], m[3]};
  if (kind == "Bcm") return Bcm{m[0], m[1], m[2], m[3], m[4]};
  if (kind == "Oja") return Oja{m[0], m[1], m[2], m[3], m[4], m[5]};
  if (kind == "Voja") return Voja{m[0], m[1], m[2], m[3], m[4], m[5], m[6]};
  if (kind == "Rls") return Rls{m[0], m[1], m[2], m[3]};
  if (kind == "HostStep") return host_step_of(members);
  fail<ArgumentError>("there is no operator {}", kind);
}

void bind_spiking_model(nb::module_& module) {
  using Self = spiking::Model;
  using Text = const std::string&;
  nb::class_<Self>(module, "SpikingModel")
      .def(nb::init<double>())
      .def(
          "store",
          [](Self& self, Text name, std::int64_t size, nb::handle values, bool is_constant) {
            return (is_constant ? self.constant(name, 1, size, vector_of<double>(values))
                                : self.variable(name, 1, size, vector_of<double>(values)))
                .storage;
          },
          "name"_a, "size"_a, "values"_a.none(), "is_constant"_a)
      .def("add", [](Self& self, Text kind, const nb::args& members) { self.add(operator_of(kind, members)); })
      .def("probe", [](Self& self, Text name, spiking::Signal signal, double every,
                       const Shape& shape) { return self.probe({name, signal, every, shape}); })
      .def("save", released(&Self::save));
}

void bind_simulation(nb::module_& module) {
  using Self = spiking::Simulation;
  nb::class_<Self>(module, "SpikingSimulation")
      .def("__init__",
           released([](Self* self, const spiking::Model& model, Where device, DType dtype, std::uint64_t seed,
                       bool optimize) { new (self) Self(model, {dtype, seed, optimize, device.device}); }),
           "model"_a, "device"_a.none(), "dtype"_a, "seed"_a, "optimize"_a)
      .def("run",
           [](const Self& self, std::int64_t steps, nb::handle progress) {
             const RunOptions options{progress_to(progress)};
             without_lock([&] { self.run(steps, options); }, Call::Whole);
           })
      .def("steps", [](const Self& self) { return without_lock([&] { return self.steps(); }, Call::Whole); })
      .def("reset", [](const Self& self, std::uint64_t seed) { without_lock([&] { self.reset(seed); }, Call::Whole); })
      .def("read",
           [](const Self& self, spiking::Signal signal) {
             return Anything(to_numpy(without_lock([&] { return self.read(signal); }, Call::Whole)));
           })
      .def("write",
           [](const Self& self, spiking::Signal signal, nb::handle values) {
             without_lock([&, numbers = vector_of<double>(values)] { self.write(signal, numbers); }, Call::Whole);
           })
      .def("take_samples",
           [](const Self& self, std::size_t probe) {
             return without_lock([&] { return self.take_samples(probe); }, Call::Whole);
           })
      .def("checkpoint",
           [](const Self& self) {
             const std::string bytes = without_lock([&] { return self.checkpoint(); }, Call::Whole);
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("restore",
           [](const Self& self, const nb::bytes& bytes) {
             without_lock([&, view = std::string_view(bytes.c_str(), bytes.size())] { self.restore(view); },
                          Call::Whole);
           })
      .def("host_costs",
           [](const Self& self) {
             nb::list costs;
             for (const spiking::HostCost& cost : without_lock([&] { return self.host_costs(); }))
               costs.append(nb::make_tuple(cost.calls, cost.seconds));
             return Anything(costs);
           })
      .def("batches", &Self::batches)
      .def("device", &Self::device);
}

}  // namespace

void bind_spiking(nb::module_& module) {
  bind_spiking_model(module);
  bind_simulation(module);
}

}  // namespace kernsmith::python
