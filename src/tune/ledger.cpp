#include "tune/ledger.hpp"

#include "base/errors.hpp"
#include "base/files.hpp"
#include "runtime/profile/events.hpp"

namespace kernsmith::detail {
namespace {

auto formulas_of(const Tunable& launch) {
  return std::tie(launch.threads, launch.grid, launch.block, launch.shared, launch.locals);
}

}  // namespace

Ledger::Ledger(StoredTuning tuning, const TuneOptions& options, const std::function<bool(const Values&)>& is_candidate)
    : file_(options.results), tuning_(std::move(tuning)) {
  if (file_.empty()) return;
  const std::optional<StoredTuning> stored = find_tuning(file_, tuning_);
  const OutputFile trial_of_the_folder(file_);
  if (!stored || options.restart) return;
  const bool has_lost_reference = options.reference.empty() && !is_candidate(stored->reference);
  const char* change = formulas_of(stored->launch) != formulas_of(tuning_.launch) ? "the geometry has changed"
                       : stored->judged_by != tuning_.judged_by ? "the data or what counts as right has changed"
                       : has_lost_reference                     ? "their reference is no longer a candidate"
                                                                : nullptr;
  if (change != nullptr) {
    warn(fmt::format("the results in '{}' for this size are measured anew, since {}", file_, change));
    return;
  }
  for (const Trial& trial : stored->trials) {
    if (trial.outcome != Trial::Outcome::TimedOut || tuning_.timeout <= stored->timeout)
      stored_.emplace(describe(trial.values), trial);
  }
  tuning_.reference = stored->reference;
}

const Trial* Ledger::resume(const Values& values) {
  if (stored_.empty()) return nullptr;
  const auto stored = stored_.find(describe(values));
  if (stored == stored_.end()) return nullptr;
  add(stored->second);
  return &trials_.at(describe(values));
}

void Ledger::add(Trial trial) {
  const std::string key = describe(trial.values);
  stored_.erase(key);
  if (const auto earlier = trials_.find(key); earlier != trials_.end())
    progress.failed -= earlier->second.outcome != Trial::Outcome::Ok;
  if (trial.outcome != Trial::Outcome::Ok) ++progress.failed;
  if (trial.outcome == Trial::Outcome::Ok && (progress.best == 0 || trial.seconds < progress.best))
    progress.best = trial.seconds;
  trials_.insert_or_assign(key, std::move(trial));
  progress.done = trials_.size();
  is_saved_ = false;
}

std::vector<Trial> Ledger::ranked() const {
  std::vector<Trial> all;
  all.reserve(trials_.size());
  for (const auto& [key, trial] : trials_) all.push_back(trial);
  rank_trials(all);
  return all;
}

void Ledger::save(bool now) {
  const double start = host_seconds();
  // Without a reference there is nothing by which the file could be used.
  if (file_.empty() || is_saved_ || tuning_.reference.empty() || (!now && start < next_save_)) return;
  tuning_.trials = ranked();
  for (auto [key, trial] : stored_) {
    trial.is_finalist = false;
    tuning_.trials.push_back(std::move(trial));
  }
  store_tuning(file_, tuning_);
  is_saved_ = true;
  next_save_ = start + std::max(1.0, 20 * (host_seconds() - start));
}

}  // namespace kernsmith::detail
