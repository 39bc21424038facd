#include "solvers/ode/run/tally.hpp"

#include <algorithm>
#include <cmath>

#include "base/archive.hpp"
#include "base/errors.hpp"
#include "base/files.hpp"

namespace kernsmith::ode {

static constexpr ArchiveFormat sweep_checkpoint{"kernsmith ode checkpoint", 1};

// This order is the format. A change needs a new version, and must still read the old.
template <class A>
static void fields(A& archive, Tally& x) {
  archive(x.fingerprint, x.done, x.files[0].length, x.files[0].ending, x.files[1].length, x.files[1].ending, x.counts,
          x.moments, x.samples);
}

void Tally::add(const Batch& batch, std::int64_t cells) {
  done += batch.count;
  for (std::size_t status = 0; status < status_count; ++status) counts[status] += batch.counts[status];
  samples.insert(samples.end(), batch.samples.begin(), batch.samples.end());
  if (!batch.moments.empty()) moments.resize(5 * cells);
  for (std::size_t at = 0; at < batch.moments.size(); at += 5) {
    const double* part = &batch.moments[at];
    double* all = &moments[at % moments.size()];
    if (part[0] == 0) continue;
    if (all[0] == 0) {
      std::copy_n(part, 5, all);
      continue;
    }
    const double count = all[0] + part[0], gap = part[1] - all[1];
    all[1] += gap * part[0] / count;
    all[2] += part[2] + gap * gap * all[0] * part[0] / count;
    all[0] = count;
    if (part[3] < all[3] || std::isnan(part[3])) all[3] = part[3];
    if (part[4] > all[4] || std::isnan(part[4])) all[4] = part[4];
  }
}

Statistics Tally::statistics(std::int64_t cells) const {
  Statistics all{.sampled = std::ssize(samples) / cells};
  std::vector<double> sorted;
  for (std::int64_t cell = 0; cell < cells; ++cell) {
    const double* own = &moments[5 * cell];
    const auto known = [&](double value) { return own[0] > 0 ? value : NAN; };
    all.mean.push_back(known(own[1])), all.min.push_back(known(own[3])), all.max.push_back(known(own[4]));
    all.stddev.push_back(own[0] > 1 ? std::sqrt(own[2] / (own[0] - 1)) : NAN);
    sorted.clear();
    for (std::int64_t run = 0; run < all.sampled; ++run) sorted.push_back(samples[run * cells + cell]);
    if (sorted.empty() || std::ranges::any_of(sorted, [](double x) { return std::isnan(x); })) sorted.assign(1, NAN);
    std::ranges::sort(sorted);
    for (std::size_t level = 0; level < Statistics::levels.size(); ++level) {
      const double place = Statistics::levels[level] * static_cast<double>(sorted.size() - 1);
      const auto below = static_cast<std::size_t>(place);
      all.quantiles[level].push_back(
          std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], place - std::floor(place)));
    }
  }
  return all;
}

void Tally::save(const std::string& path) const {
  ArchiveWriter writer(sweep_checkpoint);
  writer(*this);
  write_file(path, std::move(writer).finish());
}

std::optional<Tally> Tally::load(const Job& job, const std::string& fingerprint) {
  const std::string& path = job.options.checkpoint;
  const std::optional<std::string> bytes = read_file_if_present(path);
  if (!bytes) return {};
  ArchiveReader reader(*bytes, sweep_checkpoint, "'" + path + "'");
  Tally tally;
  reader(tally);
  reader.finish();
  if (tally.fingerprint != fingerprint) {
    fail<FileError>(
        "the checkpoint '{}' is of another model, sweep or settings; remove it to start again, or name another", path);
  }
  const bool has_moments = job.options.statistics && tally.done > 0;
  if (tally.done < 0 || tally.done > job.runs() || std::min(tally.files[0].length, tally.files[1].length) < 0 ||
      std::ssize(tally.moments) != (has_moments ? 5 * job.cells : 0))
    reader.refuse("it has an impossible count");
  return tally;
}

}  // namespace kernsmith::ode
