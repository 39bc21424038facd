#include "solvers/neurons/run/wiring.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "base/kernel_forms.hpp"
#include "base/text.hpp"
#include "solvers/common/programs.hpp"

namespace kernsmith::neurons {
namespace {

// The synapses in the order of their cells, and where those of each cell start.
std::vector<std::int32_t> ordered_by(const std::vector<std::int32_t>& cells, std::int64_t first, std::int64_t count,
                                     std::vector<std::int32_t>& starts) {
  starts.assign(count + 1, 0);
  for (const std::int32_t cell : cells) ++starts[cell - first + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::int32_t> next = starts, order(cells.size());
  for (std::int32_t k = 0; k < std::ssize(cells); ++k) order[next[cells[k] - first]++] = k;
  return order;
}

}  // namespace

Kernel spike_kernel(std::string_view name, const Device& device) {
  return solvers::kept_program(solvers::source_files({"neurons/kernels/spikes.cu"}), "spikes").kernel(name, device);
}

Wiring::Wiring(std::shared_ptr<SynapsesState> synapses, Device device, DType dtype)
    : synapses_(std::move(synapses)), device_(device), dtype_(dtype), send_(spike_kernel("ks_send", device)) {}

std::vector<Wiring::Arrival> Wiring::under_way() const {
  std::vector<Arrival> arrivals;
  if (!tables_) return arrivals;
  const auto ring = tables_->ring.to_vector<std::uint32_t>();
  const std::int64_t width = words_.back(), now = synapses_->steps;
  for (std::int64_t at = 0; at < std::ssize(ring); ++at) {
    if (ring[at] == 0) continue;
    const std::int64_t word = at % width, slot = at / width % depth_;
    const std::int64_t cell = std::ranges::upper_bound(words_, word) - words_.begin() - 1;
    for (std::uint32_t bits = ring[at]; bits != 0; bits &= bits - 1) {
      arrivals.push_back({now + (slot + depth_ - now % depth_) % depth_,
                          order_[starts_[cell] + 32 * (word - words_[cell]) + std::countr_zero(bits)]});
    }
  }
  return arrivals;
}

// Returns the bit of each synapse in a row of the ring.
std::vector<std::uint32_t> Wiring::sort_by_target() {
  const std::int64_t cells = state_of(synapses_->target)->columns.length();
  order_ = ordered_by(synapses_->targets, 0, cells, starts_);
  words_.assign(cells + 1, 0);
  std::vector<std::uint32_t> places(order_.size());
  for (std::int64_t cell = 0; cell < cells; ++cell) {
    const std::int64_t count = starts_[cell + 1] - starts_[cell], end = words_[cell] + (count + 31) / 32;
    if (end > 1 << 27) fail<ArgumentError>("{} has too many synapses and targets for one set", synapses_->name);
    words_[cell + 1] = static_cast<std::int32_t>(end);
    for (std::int64_t k = 0; k < count; ++k) places[order_[starts_[cell] + k]] = 32 * std::int64_t{words_[cell]} + k;
  }
  return places;
}

// An old spike and a new one may now reach one synapse in one step, so the old stay out of the first layer.
Array Wiring::ring_with(const std::vector<Arrival>& arrivals, const std::vector<std::uint32_t>& places) {
  const std::int64_t width = words_.back(), layer = depth_ * width;
  layers_ = 1;
  if (arrivals.empty()) return zeros({layer}, DType::UInt32, device_);
  std::vector<std::uint32_t> ring;
  for (const auto& [step, synapse] : arrivals) {
    const std::uint32_t bit = 1U << places[synapse] % 32;
    std::int64_t at = layer + step % depth_ * width + places[synapse] / 32;
    while (at < std::ssize(ring) && (ring[at] & bit) != 0) at += layer;
    layers_ = std::max(layers_, at / layer + 1), layers_end_ = std::max(layers_end_, step + 1);
    ring.resize(layers_ * layer);
    ring[at] |= bit;
  }
  return asarray(ring, device_);
}

void Wiring::refresh() {
  SynapsesState& all = *synapses_;
  if (all.steps >= layers_end_) layers_ = 1;
  if (tables_ && version_ == all.columns.version(all.delay_column())) return;
  const std::vector<double>& seconds = all.columns.read(all.delay_column());
  const double longest = seconds.empty() ? 0 : std::ranges::max(seconds) / all.dt;
  const double bytes =
      longest * (double(seconds.size()) / 8 + 4 * double(std::min(all.target.size(), std::ssize(seconds))));
  if (longest > 1e6 || bytes > double(device_.info().max_allocation))
    fail<ArgumentError>("{} has a delay of {:.0f} steps, which is too long for so many synapses", all.name, longest);

  if (seconds.empty()) warn(fmt::format("{} is not connected, and does nothing", all.name));
  const std::vector<Arrival> arrivals = under_way();
  Wiring fresh(synapses_, device_, dtype_);
  const std::vector<std::uint32_t> by_synapse = fresh.sort_by_target();
  std::vector<std::int32_t> outgoing, delays;
  std::vector<std::uint32_t> places;
  for (const std::int32_t synapse : ordered_by(all.sources, all.source.first(), all.source.size(), outgoing)) {
    const auto delay = static_cast<std::int32_t>(std::floor(seconds[synapse] / all.dt + 0.5));
    delays.push_back(delay), places.push_back(by_synapse[synapse]);
    fresh.least_delay_ = std::min<std::int64_t>(fresh.least_delay_, delay);
    fresh.depth_ = std::max<std::int64_t>(fresh.depth_, delay + 1);
  }
  for (const Arrival& arrival : arrivals) fresh.depth_ = std::max(fresh.depth_, arrival.step - all.steps + 1);
  const auto up = [&](const auto& numbers) { return asarray(numbers, device_); };
  fresh.tables_ = {fresh.ring_with(arrivals, by_synapse),
                   up(fresh.words_),
                   up(fresh.starts_),
                   up(fresh.order_),
                   up(all.sources),
                   up(outgoing),
                   up(places),
                   up(delays)};
  fresh.version_ = all.columns.version(all.delay_column());
  *this = std::move(fresh);
}

void Wiring::add_arguments(std::vector<Argument>& arguments) {
  Columns &own = synapses_->columns, &other = state_of(synapses_->source)->columns;
  const Tables& t = *tables_;
  arguments.insert(arguments.end(), {t.ring, layers_, depth_, words_.back(), t.words, t.starts, t.order, t.sources,
                                     own.on(device_, dtype_), own.length(), other.on(device_, dtype_), other.length()});
}

void Wiring::send(const Array& row, std::uint32_t mask, std::int64_t base) const {
  if (order_.empty()) return;
  const Group& source = synapses_->source;
  const std::int64_t count = tables_->outgoing.size() - 1;
  const bool is_gpu = takes_gpu_form(device_);
  const std::int64_t reach = is_gpu ? 8 : 1 << 14;
  const std::int64_t team = is_gpu ? std::clamp<std::int64_t>(std::bit_floor(order_.size() / count / 4), 8, 256) : 1;
  send_({.threads = (count + reach - 1) / reach * team, .block = is_gpu ? 256 : 1},
        row.view().slice(0, source.first(), source.first() + count), mask, base, count, reach, team, tables_->outgoing,
        tables_->places, tables_->delays, tables_->ring, depth_, words_.back());
}

}  // namespace kernsmith::neurons
