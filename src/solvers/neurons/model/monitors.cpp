#include <algorithm>
#include <numeric>

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "base/text.hpp"
#include "solvers/neurons/model/members.hpp"

namespace kernsmith::neurons {
namespace {

template <class T, class F>
std::vector<T> from_spikes(SpikeRecord& record, F part_of) {
  const auto turn = take_turn();
  std::sort(record.keys.begin() + static_cast<std::ptrdiff_t>(record.sorted), record.keys.end());
  record.sorted = record.keys.size();
  std::vector<T> parts(record.keys.size());
  std::ranges::transform(record.keys, parts.begin(), part_of);
  return parts;
}

}  // namespace

SpikeMonitor::SpikeMonitor(const Group& group) : state_(std::make_shared<SpikeRecord>(group)) {
  if (state_of(group)->find(spiked_name) == nullptr)
    fail<ArgumentError>("{} has no threshold, and so no spikes", group.name());
}

const Group& SpikeMonitor::group() const { return state_->group; }

std::int64_t SpikeMonitor::size() const {
  const auto turn = take_turn();
  return std::ssize(state_->keys);
}

std::vector<std::int64_t> SpikeMonitor::cells() const {
  return from_spikes<std::int64_t>(*state_, [](std::uint64_t key) { return static_cast<std::uint32_t>(key); });
}

std::vector<double> SpikeMonitor::times() const {
  return from_spikes<double>(*state_, [&](std::uint64_t key) { return double(key >> 32) * state_->dt; });
}

std::vector<std::int64_t> SpikeMonitor::counts() const {
  const auto turn = take_turn();
  std::vector<std::int64_t> all(group().size());
  for (const std::uint64_t key : state_->keys) ++all[static_cast<std::uint32_t>(key)];
  return all;
}

void SpikeMonitor::clear() const {
  const auto turn = take_turn();
  state_->keys = std::vector<std::uint64_t>(), state_->sorted = 0;
}

StateMonitor::StateMonitor(const Group& group, std::vector<std::string> variables,
                           std::optional<std::vector<std::int64_t>> cells, std::int64_t every)
    : state_(std::make_shared<StateRecord>(group)) {
  const std::int64_t size = group.size();
  if (!cells) {
    cells.emplace(size);
    std::iota(cells->begin(), cells->end(), 0);
  }
  if (variables.empty() || cells->empty()) fail<ArgumentError>("a monitor needs variables and cells to record");
  if (every < 1 || every > INT32_MAX) fail<ArgumentError>("a monitor cannot record every {} steps", every);
  for (const std::string& variable : variables) group.dimension_of(variable);
  std::vector<bool> is_taken(size);
  for (const std::int64_t cell : *cells) {
    if (cell < 0 || cell >= size)
      fail<ArgumentError>("there is no cell {} among the {} of {}", cell, size, group.name());
    if (is_taken[cell]) fail<ArgumentError>("the cell {} is to be recorded twice", cell);
    is_taken[cell] = true;
  }
  state_->variables = std::move(variables), state_->cells = std::move(*cells), state_->every = every;
}

const Group& StateMonitor::group() const { return state_->group; }
const std::vector<std::string>& StateMonitor::variables() const { return state_->variables; }
const std::vector<std::int64_t>& StateMonitor::cells() const { return state_->cells; }

std::vector<double> StateMonitor::times() const {
  const auto turn = take_turn();
  return state_->times;
}

std::vector<double> StateMonitor::values(const std::string& variable) const {
  const auto turn = take_turn();
  const std::size_t which = std::ranges::find(variables(), variable) - variables().begin();
  if (which == variables().size())
    fail<ArgumentError>("'{:.60}' is not recorded; the monitor has {}", printable(variable), join(variables(), ", "));
  const std::size_t times = state_->times.size(), width = cells().size();
  std::vector<double> all(times * width);
  for (std::size_t time = 0; time < times; ++time) {
    for (std::size_t cell = 0; cell < width; ++cell)
      all[cell * times + time] = state_->values[(time * variables().size() + which) * width + cell];
  }
  return all;
}

void StateMonitor::clear() const {
  const auto turn = take_turn();
  state_->times = std::vector<double>(), state_->values = std::vector<double>();
}

}  // namespace kernsmith::neurons
