#pragma once

#include <kernsmith/solvers/ode/result.hpp>

#include "solvers/ode/run/files.hpp"

namespace kernsmith::ode {

/// All that is known of the first runs of a sweep, apart from their own arrays. It is what a checkpoint holds.
struct Tally {
  std::string fingerprint;
  std::int64_t done = 0;
  std::array<FileMark, 2> files = {};
  std::array<std::int64_t, status_count> counts = {};
  std::vector<double> moments = {};  ///< As one chunk of a Batch.
  std::vector<double> samples = {};

  /// Of the next runs.
  void add(const Batch& batch, std::int64_t cells);
  Statistics statistics(std::int64_t cells) const;

  void save(const std::string& path) const;
  /// Nothing if there is no such file. Throws FileError if it is damaged, or of another job.
  static std::optional<Tally> load(const Job& job, const std::string& fingerprint);
};

}  // namespace kernsmith::ode
