#include <bit>
#include <kernsmith/kernsmith.hpp>
#include <map>

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "base/kernel_forms.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "solvers/common/reals.hpp"
#include "solvers/snp/tables.hpp"

namespace kernsmith::snp {
namespace {

// Makes room for `rows`, and keeps the first `kept`.
void reserve_rows(Array& array, std::int64_t rows, std::int64_t kept) {
  Shape shape = array.shape();
  if (rows <= shape[0]) return;
  shape[0] = std::max(rows, 2 * shape[0]);
  Array larger = empty(shape, array.dtype(), array.device());
  larger.slice(0, 0, kept).assign(array.slice(0, 0, kept));
  array = std::move(larger);
}

class Search {
 public:
  Search(const detail::Tables& tables, ExploreOptions options, const Device& device)
      : tables_(tables), options_(std::move(options)), device_(device), placed_(tables, options_.max_spikes, device) {
    known_.assign(placed_.start());
    kernel("ks_hash_start")({.threads = 1}, hashes_, known_, cells_);
  }

  Exploration run() {
    std::int64_t depth = 0;
    for (std::int64_t first = 0; !is_over_; ++depth) {
      const std::int64_t stop = count_;
      if (depth == options_.max_steps) {
        if (any(choices_of(first, stop) > 0).item<bool>()) note_limit("max_steps");
        break;
      }
      for (; first < stop && !is_over_; first += most_sources) expand(first, std::min(stop, first + most_sources));
      first = stop;
      if (count_ == stop) break;
    }
    return result(depth);
  }

 private:
  // With so few, the total of their choices fits 64 bits.
  static constexpr std::int64_t most_sources = 1 << 22;

  const Kernel& kernel(const char* name) {
    const auto found = kernels_.find(name);
    return (found != kernels_.end() ? found : kernels_.emplace(name, placed_.kernel(name, "explore.cu")).first)->second;
  }

  void note_limit(const char* name) {
    if (std::ranges::count(limits_, name) == 0) limits_.emplace_back(name);
  }

  Array choices_of(std::int64_t first, std::int64_t stop) {
    Array choices = empty({stop - first}, DType::Int64, device_);
    placed_.launch(kernel("ks_count_choices"), {.threads = stop - first}, choices, known_, first);
    return choices;
  }

  void expand(std::int64_t first, std::int64_t stop) {
    const Array ends = cumsum(choices_of(first, stop));
    const auto total = ends[-1].item<std::int64_t>();
    for (std::int64_t done = 0; done < total && !is_over_;) {
      const std::int64_t some = std::min({total - done, batch_, options_.max_transitions - transitions_});
      if (some == 0) return is_over_ = true, note_limit("max_transitions");
      add_batch(first, ends, done, some);
      done += some;
      if (options_.progress) options_.progress(count_, options_.max_states);
    }
  }

  // The table is never more than half full, even if all candidates are new.
  void reserve_slots(std::int64_t candidates) {
    if (table_.size() >= 2 * (count_ + candidates)) return;
    const auto slots = std::bit_ceil(static_cast<std::uint64_t>(3 * (count_ + candidates)));
    table_ = full({static_cast<std::int64_t>(slots)}, UINT32_MAX, DType::UInt32, device_);
    kernel("ks_rehash")({.threads = count_}, table_, table_.size() - 1, hashes_);
  }

  void add_batch(std::int64_t first, const Array& ends, std::int64_t first_edge, std::int64_t some) {
    const std::int64_t width = cells_ + tables_.size(), kept = options_.keep_transitions ? transitions_ : 0;
    const bool is_interleaved = takes_gpu_form(device_);
    const std::int64_t stride = is_interleaved ? divide_up(some, 32) * 32 : 1, spacing = is_interleaved ? 1 : width;
    reserve_rows(candidates_, (some + 32) * width, 0);
    reserve_rows(edges_, kept + some, kept);
    reserve_slots(some);
    const Array edges = edges_.slice(0, kept, kept + some), marks = empty({some}, DType::Int64, device_);
    const Array hashes = empty({some}, DType::UInt32, device_), slots = empty_like(hashes);
    const std::int64_t columns = edges.shape()[1];
    const Geometry each{.threads = some};
    placed_.launch(kernel("ks_expand"), each, candidates_, spacing, stride, hashes, edges, columns, known_, first, ends,
                   ends.size(), first_edge);
    kernel("ks_insert")(each, table_, table_.size() - 1, slots, candidates_, spacing, stride, hashes, edges, columns,
                        known_, hashes_, count_, cells_);
    kernel("ks_mark_winners")(each, marks, edges, columns, table_, slots, count_);
    const Array totals = cumsum(marks);
    const auto total = totals[-1].item<std::int64_t>();
    const std::int64_t found = count_ + (total & UINT32_MAX), next = std::min(found, options_.max_states);
    if (total >> 32 != 0) note_limit("max_spikes");
    if (found > next) is_over_ = true, note_limit("max_states");
    for (Array* array : {&known_, &hashes_, &parents_}) reserve_rows(*array, next, count_);
    kernel("ks_commit")(each, known_, hashes_, parents_, table_, edges, columns, totals, slots, candidates_, spacing,
                        stride, hashes, count_, next, cells_);
    count_ = next, transitions_ += some;
  }

  Exploration result(std::int64_t depth) {
    const std::int64_t size = tables_.size();
    const Array states = known_.slice(0, 0, count_);
    Array waits = broadcast_to(zeros({}, DType::Int32, device_), {count_, size});
    if (tables_.has_delays) {
      std::vector<std::uint32_t> rules;
      rules.reserve(size);
      for (const detail::NeuronRecord& neuron : tables_.neurons) rules.push_back(std::max(neuron.rule_count, 1));
      const Array each = asarray(rules, device_);
      waits = floor_divide(states.slice(1, size, {}) + each - 1, each).astype(DType::Int32).evaluate();
    }
    return {states.slice(1, 0, size).astype(DType::Int32).evaluate(),
            waits,
            (choices_of(0, count_) == 0).evaluate(),
            parents_.slice(0, 0, count_),
            options_.keep_transitions ? std::optional(edges_.slice(0, 0, transitions_)) : std::nullopt,
            transitions_,
            depth,
            limits_};
  }

  const detail::Tables& tables_;
  ExploreOptions options_;
  Device device_;
  detail::DeviceTables placed_;
  std::map<std::string_view, Kernel> kernels_;
  std::int64_t cells_ = tables_.width();
  /// As many transitions as keep the device busy, and their candidates near its caches.
  std::int64_t batch_ =
      std::max<std::int64_t>((device_.info().is_gpu ? 1 << 26 : 1 << 22) / (cells_ + tables_.size() + 8), 1);
  Array known_ = empty({1, cells_}, DType::UInt32, device_), hashes_ = empty({1}, DType::UInt32, device_);
  Array parents_ = full({1}, -1, DType::Int32, device_),
        edges_ = empty({1, 2 + tables_.outputs}, DType::Int32, device_);
  Array table_ = empty({0}, DType::UInt32, device_), candidates_ = empty({0}, DType::UInt32, device_);
  std::int64_t count_ = 1, transitions_ = 0;
  std::vector<std::string> limits_;
  bool is_over_ = false;
};

}  // namespace

Exploration explore(const System& system, const ExploreOptions& options) {
  detail::check_range("snp: max_states", options.max_states, 1, 1'000'000'000);
  detail::check_range("snp: max_steps", options.max_steps, 0, INT64_MAX);
  detail::check_range("snp: max_transitions", options.max_transitions, 0, 1'000'000'000'000);
  Exploration result = Search(state_of(system), options, solvers::device_for(options.device)).run();
  if (!result.limits.empty()) {
    warn(fmt::format("snp: the search reached {}, so there may be more than these {}", join(result.limits, " and "),
                     format_count(result.halts.size(), "configuration")));
  }
  return result;
}

}  // namespace kernsmith::snp
