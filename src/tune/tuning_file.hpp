#pragma once

#include "tune/subject.hpp"

namespace kernsmith::detail {

/// The trials for one kernel, device and size.
struct StoredTuning {
  std::string kernel;
  std::string source;  ///< See Outline::fingerprint.
  std::string device;
  ProblemSize size;
  /// Only its formulas.
  Tunable launch = {};
  std::vector<std::string> where = {};
  Values reference = {};
  /// A hash of the data and the rules by which trials were right or wrong.
  std::string judged_by = {};
  double timeout = 0;
  std::vector<Trial> trials = {};

  bool has_same_subject(const StoredTuning& other) const {
    return kernel == other.kernel && source == other.source && device == other.device && size == other.size;
  }
};

/// These throw FileError.
std::vector<StoredTuning> read_tunings(const std::string& path);
/// The file's tuning with the same subject. A missing file has none.
std::optional<StoredTuning> find_tuning(const std::string& path, const StoredTuning& subject);
/// Replaces that one, and keeps the others, whichever process wrote them.
void store_tuning(const std::string& path, const StoredTuning& tuning);

/// In the order of Tuning::trials.
void rank_trials(std::vector<Trial>& trials);

}  // namespace kernsmith::detail
