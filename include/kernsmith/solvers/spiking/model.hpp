#pragma once

#include <kernsmith/dtype.hpp>
#include <kernsmith/solvers/spiking/operators.hpp>
#include <memory>
#include <set>

namespace kernsmith::spiking {

/// A variable or a constant of a model.
struct Storage {
  std::string name;  ///< What messages call it.
  std::int64_t size = 0;
  bool is_constant = false;
  std::shared_ptr<const std::vector<double>> values = {};  ///< At the start. Null stands for zeros.
};

/// A signal that is sampled at the end of steps.
struct Probe {
  std::string name;
  Signal signal;
  /// A sample is taken when the step's number modulo this is below 1.
  double every = 1;
  /// Of one sample; by default the signal's, with one axis if it has one row.
  std::optional<Shape> shape = {};
};

/// Signals, the operators on them in any order, and probes. A copy shares the signals' values and nothing that can
/// change. Each call throws ArgumentError for what does not fit, and then leaves the model as it was.
class Model {
 public:
  /// The most elements of one signal, and of all that a simulation keeps on its device.
  static constexpr std::int64_t max_elements = (std::int64_t{1} << 31) - (1 << 16);

  /// `dt` is the length of a step, in seconds.
  explicit Model(double dt = 0.001);

  /// Numbers that operators and `Simulation::write` may change. They keep their values from step to step, and start
  /// at 0 unless `values` are given, row after row.
  Signal variable(std::string name, std::int64_t size) { return variable(std::move(name), 1, size); }
  Signal variable(std::string name, std::int64_t rows, std::int64_t columns, std::vector<double> values = {});
  /// Numbers that never change, which lets a simulation fold them into its kernels' tables.
  Signal constant(std::string name, std::vector<double> values);
  Signal constant(std::string name, std::int64_t rows, std::int64_t columns, std::vector<double> values);

  void add(Operator operation);
  /// Adds a synapse with the time constant `tau`, and returns its output.
  Signal lowpass(const Signal& input, double tau);
  /// Its name must be new. Returns its position among the probes.
  std::size_t probe(Probe probe);

  double dt() const { return dt_; }
  const std::vector<Storage>& storages() const { return storages_; }
  const std::vector<Operator>& operators() const { return operators_; }
  const std::vector<Probe>& probes() const { return probes_; }

  /// Writes a file, whole or not at all, that opens on any machine and in every later release. A model with a
  /// HostStep is refused. Throws FileError.
  void save(const std::string& path) const;
  friend Model load(const std::string& path);

 private:
  Signal store(std::string name, std::int64_t rows, std::int64_t columns, std::vector<double> values, bool is_constant);

  double dt_;
  std::vector<Storage> storages_;
  std::vector<Operator> operators_;
  std::vector<Probe> probes_;
  std::set<std::string> probe_names_;
};

/// What `Model::save` wrote. Throws FileError.
Model load(const std::string& path);

}  // namespace kernsmith::spiking
