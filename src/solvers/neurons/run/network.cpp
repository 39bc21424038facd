#include <algorithm>
#include <cmath>
#include <deque>
#include <kernsmith/solvers/neurons/network.hpp>

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "solvers/common/reals.hpp"
#include "solvers/neurons/run/plot.hpp"
#include "solvers/neurons/run/population.hpp"

namespace kernsmith::neurons {

using detail::NetworkState;

struct detail::NetworkState {
  Device device;
  DType dtype;
  Owned clock;
  double wanted = 0;  ///< The sum of the durations, so that their rounding to steps does not add up.
  std::vector<Part> parts = {};
  std::vector<Owned*> owned = {};
  std::deque<Population> populations = {};
  std::deque<Wiring> wirings = {};

  Population& population_of(const Group& group) {
    const auto found = std::ranges::find(populations, state_of(group), &Population::group);
    if (found != populations.end()) return *found;
    owned.push_back(state_of(group).get());
    return populations.emplace_back(state_of(group), device, dtype);
  }

  bool is_new(const Owned& part) const { return part.owner != clock.owner; }
  // Returns false if it is there already.
  bool take(Owned& part) { return std::ranges::count(owned, &part) == 0 && (owned.push_back(&part), true); }

  void add(const Group& group) { population_of(group); }
  void add(const Synapses& synapses) {
    if (!take(*state_of(synapses))) return;
    Wiring& wiring = wirings.emplace_back(state_of(synapses), device, dtype);
    population_of(state_of(synapses)->source).outgoing.push_back(&wiring);
    population_of(state_of(synapses)->target).incoming.push_back(&wiring);
  }
  void add(const SpikeMonitor& monitor) {
    if (is_new(*state_of(monitor)) && monitor.size() > 0)
      fail<ArgumentError>("a spike monitor has the spikes of another network; clear it first");
    if (take(*state_of(monitor))) population_of(monitor.group()).spike_monitors.push_back(state_of(monitor));
  }
  void add(const StateMonitor& monitor) {
    if (is_new(*state_of(monitor)) && !monitor.times().empty())
      fail<ArgumentError>("a state monitor has the values of another network; clear it first");
    if (take(*state_of(monitor))) population_of(monitor.group()).state_monitors.push_back(state_of(monitor));
  }

  // A target runs many steps at once, and so cannot see its source as that is in each.
  void check_borrowed() const {
    std::set<std::pair<const Members*, std::size_t>> changing;
    for (const Population& population : populations) {
      for (const Leaf& leaf : population.code().written) changing.emplace(leaf.members, leaf.number);
    }
    for (const Population& population : populations) {
      for (const Leaf& leaf : population.code().borrowed) {
        if (changing.contains({leaf.members, leaf.number})) {
          fail<UnsupportedError>("synapses cannot read {}_pre, since it changes as {} runs",
                                 leaf.members->declarations[leaf.number].name, leaf.members->name);
        }
      }
    }
  }

  void check_owned() const {
    if (std::ranges::any_of(owned, [&](const Owned* part) { return is_new(*part); }))
      fail<ArgumentError>("a part of this network now belongs to a newer one");
  }

  // All is built again beside what there is, so that a refusal changes nothing.
  void extend(const std::vector<Part>& more) {
    check_owned();
    NetworkState next{device, dtype, clock, wanted, parts};
    next.parts.insert(next.parts.end(), more.begin(), more.end());
    for (const Part& part : next.parts) std::visit([&](const auto& each) { next.add(each); }, part);
    for (Population& population : next.populations) population.compile();
    next.check_borrowed();
    std::ranges::move(wirings, next.wirings.begin());
    for (const Population& population : next.populations) {
      // Spikes on another clock are forgotten.
      GroupState& group = *population.group;
      for (const std::string_view name : {since_name, resting_name}) {
        if (is_new(group) && group.steps > 0 && group.find(name) != nullptr)
          std::ranges::fill(group.columns.write(group.column_of(*group.find(name))), 0);
      }
    }
    parts.swap(next.parts), owned.swap(next.owned), populations.swap(next.populations), wirings.swap(next.wirings);
    tell_time();
  }

  void tell_time() const {
    for (Owned* part : owned) *part = clock;
  }

  // A launch may take one step more than the least delay, since it leaves the synapses of its last step to the next.
  // Returns the steps that it took.
  std::int64_t run_stretch(std::int64_t most) {
    check_owned();
    std::int64_t least_delay = INT32_MAX;
    for (Wiring& wiring : wirings) wiring.refresh(), least_delay = std::min(least_delay, wiring.least_delay());
    for (const Population& population : populations) most = std::min(most, population.longest_stretch());
    const std::int64_t base = clock.steps, end = base + most;
    if (end >= INT32_MAX) fail<ArgumentError>("a network runs for 2^31 steps at most");
    const bool is_coupled = least_delay < INT32_MAX;
    for (Population& population : populations) population.begin(base, most);
    for (std::int64_t first = base, count = 0; first < end; first += count) {
      count = is_coupled ? std::min({end - first, least_delay + 1, 32 - (first - base) % 32}) : most;
      for (Population& population : populations) population.advance(first, count, first > base, !is_coupled);
      for (const Population& population : populations) {
        if (is_coupled) population.send(first, count);
      }
    }
    for (Population& population : populations) {
      if (is_coupled) population.advance(end, 0, true, true);
    }
    clock.steps = end;
    tell_time();
    for (Population& population : populations) population.end();
    return most;
  }
};

Network::Network(const std::vector<Part>& parts, const NetworkOptions& options) {
  if (!(options.dt > 0) || std::isinf(options.dt)) fail<ArgumentError>("dt must be above 0, not {}", options.dt);
  if (parts.empty()) fail<ArgumentError>("a network needs a group");
  const Device device = solvers::device_for(options.device, options.dtype);
  solvers::check_precision(options.dtype, device);
  const auto turn = take_turn();
  static std::uint64_t networks = 0;
  state_ = std::make_shared<NetworkState>(NetworkState{device, options.dtype, {++networks, options.dt}});
  state_->extend(parts);
}

void Network::add(const std::vector<Part>& parts) const {
  const auto turn = take_turn();
  state_->extend(parts);
}

void Network::run(double duration, const RunOptions& options) const {
  if (!(duration >= 0 && duration / dt() < INT32_MAX))
    fail<ArgumentError>("{} s is not from 0 to 2^31 steps of {} s", duration, dt());
  auto turn = take_turn();
  const double end = state_->wanted + duration;
  const std::int64_t steps = static_cast<std::int64_t>(std::ceil(end / dt() - 1e-4)) - state_->clock.steps;
  for (std::int64_t done = 0; done < steps;) {
    done += state_->run_stretch(steps - done);
    state_->wanted = time();
    turn.unlock();
    if (options.progress) options.progress(done, steps);
    turn.lock();
  }
  state_->wanted = end;
}

double Network::time() const {
  const auto turn = take_turn();
  return double(state_->clock.steps) * dt();
}

double Network::dt() const { return state_->clock.dt; }
Device Network::device() const { return state_->device; }

std::string Network::plot(const std::string& title) const {
  const auto turn = take_turn();
  return plot_monitors(state_->parts, time(), title);
}

}  // namespace kernsmith::neurons
