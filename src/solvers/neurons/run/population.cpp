#include "solvers/neurons/run/population.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/kernel_forms.hpp"
#include "solvers/common/programs.hpp"
#include "solvers/common/reals.hpp"

namespace kernsmith::neurons {

void Population::compile() {
  std::vector<SynapsesState*> synapses;
  synapses.reserve(incoming.size());
  for (const Wiring* wiring : incoming) synapses.push_back(&wiring->synapses());
  std::vector<StateRecord*> monitors;
  for (const std::shared_ptr<StateRecord>& monitor : state_monitors) {
    monitors.push_back(monitor.get());
    std::vector<std::int32_t> slots(group->columns.length(), -1);
    for (std::int32_t k = 0; k < std::ssize(monitor->cells); ++k) slots[monitor->group.first() + monitor->cells[k]] = k;
    slots_.push_back(asarray(slots, device_));
  }
  is_gpu_ = takes_gpu_form(device_);
  code_ = std::make_unique<GroupCode>(*group, synapses, monitors, dtype_, is_gpu_);
  formulas_.emplace(code_->uniforms, Leaves::in(code_->uniforms));
  kernel_ = solvers::kept_program(code_->source, "neurons").kernel("ks_group", device_);
  is_broken_ = zeros({static_cast<std::int64_t>(group->columns.count()) + 1}, DType::Int32, device_);
}

std::int64_t Population::longest_stretch() const {
  const DeviceInfo& info = device_.info();
  const auto cells = double(group->columns.length());
  double steps = (info.is_gpu ? 2e10 : 5e8) * info.compute_units / (cells * double(code_->operations + 10));
  if (group->find(spiked_name) != nullptr) steps = std::min(steps, std::max(0x1p30 / cells, 1.0));
  for (const std::shared_ptr<StateRecord>& monitor : state_monitors)
    steps =
        std::min(steps, 0x1p23 * double(monitor->every) / double(monitor->cells.size() * monitor->variables.size()));
  return static_cast<std::int64_t>(std::clamp(steps, 1.0, 4096.0));
}

void Population::begin(std::int64_t base, std::int64_t steps) {
  base_ = base, steps_ = steps;
  std::vector<double> constants;
  for (const Term variable : Leaves::in(code_->uniforms)) {
    const Leaf& leaf = code_->leaves[variable];
    constants.push_back(leaf.kind == Leaf::Dt ? group->dt : leaf.members->constants.at(leaf.name).value);
  }
  if (!uniforms_ || constants != known_constants_) {
    const std::span<const double> values = (*formulas_)(constants);
    uniforms_ = solvers::upload_reals({values.begin(), values.end()}, dtype_, device_);
    known_constants_ = constants;
  }
  const std::int64_t size = group->columns.length();
  spikes_ = empty({group->find(spiked_name) != nullptr ? (steps + 31) / 32 * size : 0}, DType::UInt32, device_);
  arguments_ = {size, 0, 0, 0, 0, base, seed_, *uniforms_, group->columns.on(device_, dtype_), *spikes_, *is_broken_};
  for (Wiring* wiring : incoming) wiring->add_arguments(arguments_);
  samples_.clear(), samples_.reserve(state_monitors.size());
  for (std::size_t n = 0; n < state_monitors.size(); ++n) {
    const StateRecord& monitor = *state_monitors[n];
    const std::int64_t every = monitor.every, count = (base + steps + every - 1) / every - (base + every - 1) / every;
    samples_.push_back(empty({count * std::ssize(monitor.variables) * std::ssize(monitor.cells)}, dtype_, device_));
    arguments_.insert(arguments_.end(), {slots_[n], samples_[n], every, monitor.cells.size()});
  }
}

void Population::advance(std::int64_t first, std::int64_t count, bool is_unfinished, bool finishes) {
  arguments_[1] = first, arguments_[2] = count, arguments_[3] = int{is_unfinished}, arguments_[4] = int{finishes};
  const std::int64_t threads = (group->columns.length() + code_->lanes - 1) / code_->lanes;
  kernel_->launch({.threads = threads, .block = is_gpu_ ? 128 : 1, .label = group->name}, arguments_);
}

void Population::send(std::int64_t first, std::int64_t count) const {
  const std::int64_t row = (first - base_) / 32, size = group->columns.length();
  const auto mask = static_cast<std::uint32_t>(((std::uint64_t{1} << count) - 1) << (first - base_) % 32);
  for (const Wiring* wiring : outgoing)
    wiring->send(spikes_->slice(0, row * size, (row + 1) * size), mask, base_ + 32 * row);
}

void Population::collect_spikes(SpikeRecord& monitor) {
  const std::int64_t count = monitor.group.size(), reach = is_gpu_ ? 1 : 1024;
  for (;;) {
    const Array keys = empty({2 * expected_spikes_}, DType::UInt64, device_),
                found = zeros({1}, DType::UInt32, device_);
    spike_kernel("ks_list", device_)({.threads = (count + reach - 1) / reach, .block = is_gpu_ ? 128 : 1}, *spikes_,
                                     (steps_ + 31) / 32, group->columns.length(), monitor.group.first(), count, base_,
                                     reach, keys, keys.size(), found);
    const std::int64_t spikes = found.to_vector<std::uint32_t>()[0];
    expected_spikes_ = std::max(expected_spikes_, spikes);
    if (spikes > keys.size()) continue;
    monitor.keys.resize(monitor.keys.size() + spikes);
    return keys.slice(0, 0, spikes).download(monitor.keys.data() + monitor.keys.size() - spikes);
  }
}

void Population::end() {
  for (const Leaf& leaf : code_->written) leaf.members->columns.note_change(leaf.number);
  for (const std::shared_ptr<SpikeRecord>& monitor : spike_monitors) collect_spikes(*monitor);
  for (std::size_t n = 0; n < state_monitors.size(); ++n) {
    StateRecord& monitor = *state_monitors[n];
    const std::vector<double> values = solvers::download_reals(samples_[n]);
    monitor.values.insert(monitor.values.end(), values.begin(), values.end());
    for (std::int64_t step = base_; step < base_ + steps_; ++step) {
      if (step % monitor.every == 0) monitor.times.push_back(double(step) * group->dt);
    }
  }
  const auto flags = is_broken_->to_vector<std::int32_t>();
  const auto broken = std::ranges::find(flags, 1);
  if (broken == flags.end() || std::exchange(has_warned_, true)) return;
  warn(fmt::format("{} of {} is infinite or NaN by t = {:g} s; check its values, or try a smaller dt or another method",
                   group->declarations[broken - flags.begin()].name, group->name, double(base_ + steps_) * group->dt));
}

}  // namespace kernsmith::neurons
