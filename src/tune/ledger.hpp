#pragma once

#include "tune/tuning_file.hpp"

namespace kernsmith::detail {

/// The trials of a running tuning, and their way into its file.
class Ledger {
 public:
  /// Takes over those of the file's trials that still hold. `tuning` has no trials. Throws FileError.
  Ledger(StoredTuning tuning, const TuneOptions& options, const std::function<bool(const Values&)>& is_candidate);

  /// Takes a stored trial into this tuning. Null if there is none.
  const Trial* resume(const Values& values);
  /// Replaces an earlier one with the same values.
  void add(Trial trial);

  /// In the order of Tuning::trials.
  std::vector<Trial> ranked() const;
  /// Without `now`, only if that was last done a while ago.
  void save(bool now);

  Values& reference() { return tuning_.reference; }

  TuneProgress progress;

 private:
  const std::string file_;
  StoredTuning tuning_;
  std::map<std::string, Trial> trials_;
  std::map<std::string, Trial> stored_;  ///< Those of the file that are not in this tuning.
  bool is_saved_ = true;
  double next_save_ = 0;
};

}  // namespace kernsmith::detail
