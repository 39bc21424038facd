// The order of the fields here is the file format. A change needs a new version, and must still read the old.
#include "base/archive.hpp"
#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "solvers/spiking/model/accesses.hpp"

namespace kernsmith::spiking {

static constexpr ArchiveFormat model_format{"kernsmith spiking model", 1};

#define KERNSMITH_FIELDS(Type, ...)                      \
  template <class A>                                     \
  static void fields(A& archive, Type& x) { /* NOLINT */ \
    archive(__VA_ARGS__);                                \
  }

KERNSMITH_FIELDS(Signal, x.storage, x.offset, x.rows, x.columns, x.row_stride, x.column_stride)
KERNSMITH_FIELDS(Probe, x.name, x.signal, x.every, x.shape)

KERNSMITH_FIELDS(Lif, x.tau_rc, x.tau_ref, x.min_voltage, x.amplitude)
KERNSMITH_FIELDS(LifRate, x.tau_rc, x.tau_ref, x.amplitude)
KERNSMITH_FIELDS(AdaptiveLif, x.lif, x.tau_n, x.inc_n)
KERNSMITH_FIELDS(AdaptiveLifRate, x.lif, x.tau_n, x.inc_n)
KERNSMITH_FIELDS(RectifiedLinear, x.amplitude)
KERNSMITH_FIELDS(SpikingRectifiedLinear, x.amplitude)
KERNSMITH_FIELDS(Sigmoid, x.tau_ref)
KERNSMITH_FIELDS(Tanh, x.tau_ref)
KERNSMITH_FIELDS(Izhikevich, x.tau_recovery, x.coupling, x.reset_voltage, x.reset_recovery)
KERNSMITH_FIELDS(RegularSpiking, x.amplitude)
KERNSMITH_FIELDS(StochasticSpiking, x.amplitude)
KERNSMITH_FIELDS(PoissonSpiking, x.amplitude)

KERNSMITH_FIELDS(Clock, x.step, x.time)
KERNSMITH_FIELDS(Fill, x.target, x.value)
KERNSMITH_FIELDS(Copy, x.target, x.source, x.increments, x.target_indices, x.source_indices)
KERNSMITH_FIELDS(Multiply, x.target, x.a, x.x)
KERNSMITH_FIELDS(Dot, x.target, x.matrix, x.x)
KERNSMITH_FIELDS(SparseDot, x.target, x.x, x.rows, x.columns, x.values)
KERNSMITH_FIELDS(Convolve, x.target, x.kernel, x.x, x.input_size, x.output_size, x.kernel_size, x.strides, x.padding,
                 x.groups, x.has_channels_last, x.is_transposed)
KERNSMITH_FIELDS(Neurons, x.type, x.input, x.output, x.state)
KERNSMITH_FIELDS(LinearFilter, x.input, x.output, x.state, x.a, x.b, x.c, x.d, x.lags)
KERNSMITH_FIELDS(FirFilter, x.input, x.output, x.taps, x.lags)
KERNSMITH_FIELDS(Noise, x.target, x.offset, x.scale, x.is_uniform, x.seed)
KERNSMITH_FIELDS(Playback, x.target, x.table, x.steps_per_row)
KERNSMITH_FIELDS(Piecewise, x.target, x.starts, x.coefficients)
KERNSMITH_FIELDS(Pes, x.delta, x.pre, x.error, x.rate)
KERNSMITH_FIELDS(Bcm, x.delta, x.pre, x.post, x.theta, x.rate)
KERNSMITH_FIELDS(Oja, x.delta, x.pre, x.post, x.weights, x.rate, x.beta)
KERNSMITH_FIELDS(Voja, x.delta, x.pre, x.post, x.encoders, x.scale, x.gate, x.rate)
KERNSMITH_FIELDS(Rls, x.delta, x.pre, x.error, x.inverse)
#undef KERNSMITH_FIELDS

static void fields(ArchiveWriter&, HostStep& step) {
  fail<ArgumentError>("the model cannot be saved, since '{}' runs on the host", printable(step.name));
}
static void fields(ArchiveReader& reader, HostStep&) { reader.refuse("it holds a host step"); }

template <class... T>
static void fields(ArchiveWriter& writer, std::variant<T...>& choice) {
  writer.item(choice.index());
  std::visit(writer, choice);
}

template <class... T>
static void fields(ArchiveReader& reader, std::variant<T...>& choice) {
  std::size_t index = 0, position = 0;
  reader(index);
  if (index >= sizeof...(T)) reader.refuse("it holds an unknown operator or neuron type");
  ((position++ == index ? reader(choice.template emplace<T>()) : void()), ...);
}

void Model::save(const std::string& path) const {
  static const std::vector<double> zeros;
  ArchiveWriter writer(model_format);
  writer(dt_);
  writer.item(storages_.size());
  for (const Storage& storage : storages_)
    writer(storage.name, storage.size, storage.is_constant, storage.values ? *storage.values : zeros);
  writer(operators_, probes_);
  write_file(path, std::move(writer).finish());
}

Model load(const std::string& path) {
  const std::string bytes = read_file(path);
  ArchiveReader reader(bytes, model_format, fmt::format("'{}'", printable(path)));
  try {
    double dt = 0;
    reader(dt);
    Model model(dt);
    for (std::size_t left = reader.count(32); left > 0; --left) {
      Storage storage;
      std::vector<double> values;
      reader(storage.name, storage.size, storage.is_constant, values);
      model.store(std::move(storage.name), 1, storage.size, std::move(values), storage.is_constant);
    }
    for (std::size_t left = reader.count(8); left > 0; --left) {
      Operator operation;
      reader(operation);
      model.add(std::move(operation));
    }
    std::vector<Probe> probes;
    reader(probes);
    reader.finish();
    for (Probe& probe : probes) model.probe(std::move(probe));
    return model;
  } catch (const ArgumentError& error) {
    reader.refuse(error.what());
  }
}

}  // namespace kernsmith::spiking
