// The order of the fields here is the format. A change needs a new version, and must still read the old.
#include <algorithm>

#include "base/archive.hpp"
#include "base/errors.hpp"
#include "solvers/spiking/run/engine.hpp"
#include "solvers/spiking/run/variables.hpp"

namespace kernsmith::spiking {

static constexpr ArchiveFormat checkpoint_format{"kernsmith spiking checkpoint", 1};

namespace {

// Histories and twisters are in the order of their operators.
struct Checkpoint {
  std::int64_t steps = 0;
  std::uint64_t seed = 0;
  std::vector<std::vector<double>> variables;
  std::vector<std::vector<double>> histories;
  std::vector<Twister> twisters;
};

template <class A>
void fields(A& archive, Checkpoint& x) {
  archive(x.steps, x.seed, x.variables, x.histories, x.twisters);
}

bool fits(const Checkpoint& saved, const Engine& engine) {
  const auto variable_fits = [](const std::vector<double>& values, const Storage& storage) {
    return std::ssize(values) == (storage.is_constant ? 0 : storage.size);
  };
  const auto history_fits = [](const std::vector<double>& values, const auto& entry) {
    return std::ssize(values) == entry.second.size();
  };
  return std::ranges::equal(saved.variables, engine.model.storages(), variable_fits) &&
         std::ranges::equal(saved.histories, engine.machine.step().homes.histories, history_fits) &&
         saved.twisters.size() == engine.host.twisters.size();
}

}  // namespace

template <class A>
static void fields(A& archive, Twister& x) {
  archive(x.words, x.next, x.has_spare, x.spare);
}

std::string Simulation::checkpoint() const {
  const std::lock_guard lock(engine_->mutex);
  if (engine_->runner.is_within_step()) fail<ArgumentError>("a simulation cannot make a checkpoint inside a step");
  engine_->runner.refuse_after_fault();
  engine_->reveal();
  const Machine& machine = engine_->machine;
  Checkpoint saved{engine_->runner.steps(), engine_->runner.seed(), read_homes(machine, model())};
  for (const auto& [operation, range] : machine.step().homes.histories)
    saved.histories.push_back(machine.download(range));
  for (const auto& [operation, twister] : engine_->host.twisters) saved.twisters.push_back(twister);
  ArchiveWriter writer(checkpoint_format);
  writer(saved);
  return std::move(writer).finish();
}

void Simulation::restore(std::string_view checkpoint) const {
  ArchiveReader reader(checkpoint, checkpoint_format, "what was given");
  Checkpoint saved;
  reader(saved);
  reader.finish();
  if (saved.steps < 0 || saved.steps > std::int64_t{1} << 53) reader.refuse("it has an impossible count");
  if (!std::ranges::all_of(saved.twisters, &Twister::is_possible)) reader.refuse("it has an impossible random stream");

  const std::lock_guard lock(engine_->mutex);
  engine_->require_rest("be restored");
  if (!fits(saved, *engine_)) fail<FileError>("the checkpoint is of another model, whose signals differ from these");
  const Machine& machine = engine_->machine;
  write_homes(machine, model(), [&](std::size_t storage) { return &saved.variables[storage]; });
  auto history = saved.histories.begin();
  for (const auto& [operation, range] : machine.step().homes.histories) machine.upload(range.first, *history++);
  auto next = saved.twisters.begin();
  for (auto& [operation, twister] : engine_->host.twisters) twister = *next++;
  engine_->restart(saved.steps, saved.seed);
}

}  // namespace kernsmith::spiking
