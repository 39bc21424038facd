#include "solvers/ode/run/collector.hpp"

#include <filesystem>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::ode {
namespace {

Device home_of_result(const Job& job, const Device& device) {
  const Options& options = job.options;
  const std::int64_t reals = (job.keeps_values() ? job.cells : 0) +
                             (job.keeps_runs() ? 4 + std::ssize(job.inputs.names) +
                                                     (options.summaries ? 6 * std::ssize(job.request.selection) : 0)
                                               : 0);
  const double bytes = double(job.runs()) * double(reals) * double(size_of(options.dtype));
  if (bytes < 1 << 28) return device;
  for (const Device& home : {device, Device("cpu")}) {
    if (bytes < 0.7 * double(home.free_memory()) && bytes <= double(home.info().max_allocation)) return home;
  }
  fail<OutOfMemoryError>(
      "the results of {} runs take {}, which fits neither the device nor the host; stream them to "
      "files, or keep only statistics, with keep_values and keep_runs off",
      job.runs(), format_bytes(static_cast<std::uint64_t>(std::min(bytes, 0x1p63))));
}

void check_distinct(const Options& options) {
  std::set<std::filesystem::path> seen;
  for (const std::string& path : {options.save, options.save_runs, options.checkpoint}) {
    if (!path.empty() && !seen.insert(std::filesystem::absolute(path).lexically_normal()).second)
      fail<ArgumentError>("'{}' is named for two outputs", path);
  }
}

}  // namespace

Collector::Collector(const Job& job, const std::string& fingerprint, const Device& device)
    : job_(job), home_(home_of_result(job, device)), tally_{fingerprint} {
  const Options& options = job.options;
  check_distinct(options);
  const std::array<std::string, 2> heads = file_heads(job);
  const bool is_resumable = !options.checkpoint.empty();
  if (const auto saved = is_resumable ? Tally::load(job, fingerprint) : std::nullopt; saved && saved->done > 0)
    tally_ = *saved;
  resumed_ = tally_.done;
  for (const std::size_t i : {0, 1}) {
    const std::string& path = i == 0 ? options.save : options.save_runs;
    if (!path.empty() && is_resumable) files_[i].emplace(path, tally_.files[i], tally_.done == job.runs());
    if (!path.empty() && !is_resumable) files_[i].emplace(path);
  }
  // Only with the first runs, so that a failure before them prints nothing. A checkpoint is tried out at once.
  if (resumed_ == 0) heads_ = heads;
  if (resumed_ == 0 && is_resumable) tally_.save(options.checkpoint);
}

void Collector::keep(const Batch& batch) {
  for (std::size_t part = 0; part < part_count; ++part) {
    const std::optional<Array>& own = batch.arrays[part];
    if (!own || !is_kept(job_, part)) continue;
    if (batch.count == job_.runs() && own->device() == home_) {
      arrays_[part] = own;
      continue;
    }
    Shape shape = own->shape();
    shape[0] = job_.runs();
    if (!arrays_[part]) arrays_[part] = empty(shape, own->dtype(), home_);
    const Array place = arrays_[part]->slice(0, batch.first, batch.first + batch.count);
    place.assign(*own);
  }
}

void Collector::add(const Batch& batch, const std::array<std::string, 2>& file_parts) {
  keep(batch);
  tally_.add(batch, job_.cells);
  for (const std::size_t i : {0, 1}) {
    if (!files_[i]) continue;
    files_[i]->append(std::exchange(heads_[i], {}));
    files_[i]->append(file_parts[i]);
    tally_.files[i] = files_[i]->secure();
  }
  if (!job_.options.checkpoint.empty()) tally_.save(job_.options.checkpoint);
}

Result Collector::finish() {
  for (std::optional<GrowingFile>& file : files_) {
    if (file) file->finish();
  }
  Result result{job_.options.times, job_.request.selection, job_.inputs.names, job_.runs(),    {},
                resumed_,           arrays_[Values],        arrays_[Statuses], arrays_[Steps], arrays_[Inputs],
                arrays_[Distances], arrays_[Summaries]};
  result.swept.resize(job_.inputs.swept);
  for (std::size_t status = 0; status < status_count; ++status) {
    if (tally_.counts[status] > 0) result.counts[static_cast<Status>(status)] = tally_.counts[status];
  }
  if (job_.options.statistics) result.statistics = tally_.statistics(job_.cells);
  return result;
}

}  // namespace kernsmith::ode
