#pragma once

#include "solvers/ode/run/files.hpp"
#include "solvers/ode/run/tally.hpp"

namespace kernsmith::ode {

/// Takes the batches of a sweep in their order, and makes its files, checkpoint and result.
class Collector {
 public:
  /// Resumes from the checkpoint, if there is one.
  Collector(const Job& job, const std::string& fingerprint, const Device& device);

  std::int64_t done() const { return tally_.done; }
  void add(const Batch& batch, const std::array<std::string, 2>& file_parts);
  Result finish();

 private:
  void keep(const Batch& batch);

  const Job& job_;
  Device home_;
  Tally tally_;
  std::int64_t resumed_ = 0;
  std::array<std::optional<GrowingFile>, 2> files_;
  std::array<std::string, 2> heads_;  ///< Still to be written.
  std::array<std::optional<Array>, part_count> arrays_;
};

/// Whether the result has this array, if the batches have it.
inline bool is_kept(const Job& job, std::size_t part) { return part == Values ? job.keeps_values() : job.keeps_runs(); }

/// All runs of the job, with the team that its options name. `make_solver` may throw.
Result run_sweep(const Job& job, std::string_view model_text, const Device& device,
                 const std::function<Solver()>& make_solver);

}  // namespace kernsmith::ode
