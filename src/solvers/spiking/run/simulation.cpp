#include <kernsmith/queue.hpp>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/common/reals.hpp"
#include "solvers/spiking/model/accesses.hpp"
#include "solvers/spiking/run/engine.hpp"
#include "solvers/spiking/run/kernels.hpp"
#include "solvers/spiking/run/variables.hpp"

namespace kernsmith::spiking {

Engine::Engine(Model network, const Device& device, const SimulationOptions& options)
    : model(std::move(network)),
      machine(model, device, target_of(device, options.dtype, options.optimize),
              [this](const Batch& batch) { runner.serve(batch); }),
      host(model, machine),
      samples(model, options.dtype),
      runner(model, machine, host, samples) {}

void Engine::require_rest(std::string_view action) const {
  if (runner.is_running()) fail<ArgumentError>("a simulation cannot {} inside its own run", action);
}

void Engine::reveal() {
  if (runner.is_running()) runner.catch_up();
  if (revealed_step_ == runner.steps()) return;
  machine.witness();
  revealed_step_ = runner.steps();
}

void Engine::restart(std::int64_t steps, std::uint64_t seed) {
  samples.clear();
  runner.restart(steps, seed);
  revealed_step_ = steps;
}

// Another thread's run is not waited for.
static void look_between_steps(Engine& engine) {
  const std::unique_lock lock(engine.mutex, std::try_to_lock);
  if (lock && engine.runner.is_running()) engine.runner.catch_up();
}

Simulation::Simulation(const Model& model, const SimulationOptions& options)
    : engine_(std::make_shared<Engine>(model, solvers::device_for(options.device, options.dtype), options)) {
  reset(options.seed);
}

void Simulation::run(std::int64_t steps, const RunOptions& options) const {
  // A host step may drop the last other handle.
  const std::shared_ptr<Engine> engine = engine_;
  const std::lock_guard lock(engine->mutex);
  engine->require_rest("run");
  engine->runner.run(steps, options);
}

std::int64_t Simulation::steps() const {
  look_between_steps(*engine_);
  return engine_->runner.steps();
}

void Simulation::reset(std::optional<std::uint64_t> seed) const {
  const std::lock_guard lock(engine_->mutex);
  engine_->require_rest("be reset");
  const Machine& machine = engine_->machine;
  write_homes(machine, model(), [&](std::size_t storage) { return model().storages()[storage].values.get(); });
  for (const auto& [operation, range] : machine.step().homes.histories) device().queue().fill(machine.arena(range), 0);
  engine_->host.reset();
  engine_->restart(0, seed.value_or(engine_->runner.seed()));
}

std::vector<double> Simulation::read(const Signal& signal) const {
  check_signal(model(), signal, "read");
  const std::lock_guard lock(engine_->mutex);
  if (std::vector<double> values; engine_->host.append_known(signal, steps(), values)) return values;
  engine_->reveal();
  return read_home(engine_->machine, signal);
}

void Simulation::write(const Signal& signal, std::span<const double> values) const {
  check_signal(model(), signal, "write");
  const Storage& storage = model().storages()[signal.storage];
  const std::string name = printable(storage.name);
  if (storage.is_constant || engine_->machine.step().usages[signal.storage].clock != ClockRole::None)
    fail<ArgumentError>("write: '{}' is {}", name, storage.is_constant ? "a constant" : "the clock");
  if (std::ssize(values) != signal.size())
    fail<ArgumentError>("write: '{}' has {} elements, and got {} values", name, signal.size(), values.size());
  for (const double value : values) {
    if (!std::isfinite(dtype() == DType::Float32 ? static_cast<float>(value) : value))
      fail<ArgumentError>("write: '{}' got {}, which is not a finite {}", name, value, kernsmith::name_of(dtype()));
  }
  const std::lock_guard lock(engine_->mutex);
  engine_->reveal();
  write_home(engine_->machine, signal, values);
}

Array Simulation::samples(std::size_t probe) const {
  look_between_steps(*engine_);
  return engine_->samples.get(probe, false);
}

Array Simulation::take_samples(std::size_t probe) const {
  look_between_steps(*engine_);
  return engine_->samples.get(probe, true);
}

std::vector<HostCost> Simulation::host_costs() const {
  const std::lock_guard lock(engine_->mutex);
  return engine_->host.costs();
}

std::vector<std::string> Simulation::batches() const {
  std::vector<std::string> labels;
  for (const Batch& batch : engine_->machine.step().batches) labels.push_back(batch.label);
  return labels;
}

const Model& Simulation::model() const { return engine_->model; }
Device Simulation::device() const { return engine_->machine.device(); }
DType Simulation::dtype() const { return engine_->machine.dtype(); }

}  // namespace kernsmith::spiking
