#include "tune/contest.hpp"

#include <sched.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "runtime/profile/events.hpp"
#include "tune/worker/job.hpp"

namespace kernsmith::detail {
namespace {

using Outcome = Trial::Outcome;

constexpr std::size_t timer = 0;
constexpr std::size_t most_finalists = 8;
constexpr int final_rounds = 7;
/// The part of a budget that is left for the finals.
constexpr double finals_share = 0.08;

std::size_t compiler_count(const TuneOptions& options, bool is_on_gpu) {
  if (options.jobs > 0) return options.jobs;
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  return std::min(cores - (is_on_gpu && cores > 2), 64);
}

}  // namespace

Contest::Contest(Setting setting, Ledger& ledger, const std::string& folder)
    : setting_(std::move(setting)),
      options_(setting_.options),
      ledger_(ledger),
      search_(setting_.space, options_, setting_.numbers, options_.budget.has_value()),
      workers_(folder, 1 + compiler_count(options_, setting_.is_on_gpu), options_.timeout),
      at_work_(workers_.size()) {
  ledger.progress.candidates = setting_.numbers.size();
  if (!options_.reference.empty()) ledger.reference() = setting_.space.reference();
  if (!ledger.reference().empty()) set_reference_ = Entrant{ledger.reference()};
  for (std::size_t i = 0; i < setting_.numbers.size(); ++i) {
    const Trial* trial = ledger.resume(setting_.space.values(setting_.numbers[i]));
    if (trial == nullptr) continue;
    search_.report(i, trial->outcome == Outcome::Ok ? std::optional(trial->seconds) : std::nullopt);
    ++resumed;
  }
}

// A budget stretches until there is a result.
bool Contest::is_time_up() const { return has_reference_ && ledger_.progress.best > 0 && seconds_left() < 0; }

double Contest::seconds_left() const {
  return options_.budget ? (1 - finals_share) * *options_.budget - (host_seconds() - setting_.start) : INFINITY;
}

bool Contest::go_on() {
  ledger_.save(false);
  if (const double now = host_seconds(); options_.progress && !is_stopped_ && now - last_progress_ > 0.05) {
    last_progress_ = now;
    ledger_.progress.elapsed = now - setting_.start;
    is_stopped_ = !options_.progress(ledger_.progress);
  }
  return !is_stopped_;
}

bool Contest::run() {
  while (go_on() && !is_time_up()) {
    if (!workers_.is_alive(timer)) workers_.ask(timer, {{"task", "prepare"}});
    start_measuring();
    start_compiles();
    if (is_exhausted_ && ready_.empty() && compiling() == 0 && !workers_.is_busy(timer)) break;
    for (const Workers::Answer& answer : workers_.wait(0.05)) take(answer);
  }
  for (std::size_t worker = timer + 1; worker < workers_.size(); ++worker) workers_.dismiss(worker);
  // What is being timed is not waited for long.
  const double patience = host_seconds() + 0.25;
  while (go_on() && workers_.is_busy(timer) && host_seconds() < patience) {
    for (const Workers::Answer& answer : workers_.wait(0.05)) take(answer);
  }
  if (has_reference_ && !is_stopped_) hold_finals();
  return !is_stopped_;
}

std::size_t Contest::compiling() const {
  return std::count_if(at_work_.begin() + 1, at_work_.end(), [](const auto& entrant) { return entrant.has_value(); });
}

std::optional<Contest::Entrant> Contest::next_entrant() {
  if (set_reference_) return ++turns_, std::exchange(set_reference_, std::nullopt);
  while (const std::optional<std::size_t> candidate = search_.next(seconds_left())) {
    Entrant entrant{setting_.space.values(setting_.numbers[*candidate]), candidate, turns_++};
    try {
      setting_.sizes_of(entrant.values);
      return entrant;
    } catch (const ArgumentError& error) {
      const std::string_view message = error.what();
      note(entrant, {timer, Outcome::Refused, std::string(message.substr(0, message.find('\n')))});
    }
  }
  is_exhausted_ = true;
  return std::nullopt;
}

// On a CPU, compilers would disturb the timing, so the two take turns. Under a budget few candidates are compiled
// ahead, so that each is chosen with more knowledge.
void Contest::start_compiles() {
  const std::size_t compilers = workers_.size() - 1;
  const std::size_t ahead = options_.budget ? compilers + (setting_.is_on_gpu ? 2 : 0)
                                            : (setting_.is_on_gpu ? 8
                                               : has_reference_   ? 4
                                                                  : 1) *
                                                  compilers;
  // Those that wait for the reference must not keep it from being compiled.
  const bool is_held_up =
      !has_reference_ && !at_work_[timer] && search_.first_open() > 0 && next_to_measure() == ready_.end();
  if ((ready_.empty() || is_held_up) && !at_work_[timer]) is_measuring_batch_ = false;
  const std::size_t waiting = is_held_up ? 0 : ready_.size();
  for (std::size_t worker = timer + 1; worker < workers_.size(); ++worker) {
    if (is_exhausted_ || (is_measuring_batch_ && !setting_.is_on_gpu) || waiting + compiling() >= ahead) return;
    if (at_work_[worker]) continue;
    at_work_[worker] = next_entrant();
    if (!at_work_[worker]) continue;
    at_work_[worker]->cost -= host_seconds();
    workers_.ask(worker, {{"task", "compile"}, {"values", save_pairs(at_work_[worker]->values, save_value)}});
  }
}

// Which candidate becomes the reference must depend neither on the budget nor on which compiles fastest.
std::deque<Contest::Entrant>::iterator Contest::next_to_measure() {
  if (has_reference_) return std::ranges::min_element(ready_, {}, &Entrant::turn);
  return std::ranges::find_if(ready_, [&](const Entrant& entrant) {
    return !entrant.candidate || (ledger_.reference().empty() && *entrant.candidate == search_.first_open());
  });
}

void Contest::start_measuring() {
  const auto next = next_to_measure();
  if (workers_.is_busy(timer) || next == ready_.end() || (!setting_.is_on_gpu && compiling() > 0)) return;
  at_work_[timer] = std::move(*next);
  at_work_[timer]->cost -= host_seconds();
  ready_.erase(next);
  is_measuring_batch_ = true;
  ask_to_measure(at_work_[timer]->values, true, ledger_.progress.best);
}

void Contest::ask_to_measure(const Values& values, bool is_checked, double best) {
  workers_.ask(timer, {{"task", "measure"},
                       {"values", save_pairs(values, save_value)},
                       {"sizes", save_sizes(setting_.sizes_of(values))},
                       {"is_reference", !has_reference_},
                       {"is_checked", is_checked},
                       {"best", best}});
}

void Contest::take(const Workers::Answer& answer) {
  std::optional<Entrant> entrant = std::exchange(at_work_[answer.worker], std::nullopt);
  if (entrant) entrant->cost += host_seconds();
  if (!entrant) {
    if (answer.outcome != Outcome::Ok) fail<DeviceError>("the tuner's worker could not start: {}", answer.message);
  } else if (answer.worker != timer && answer.outcome == Outcome::Ok) {
    ready_.push_back(std::move(*entrant));
  } else {
    note(*entrant, answer);
  }
}

void Contest::note(const Entrant& entrant, const Workers::Answer& answer) {
  const bool is_ok = answer.outcome == Outcome::Ok;
  if (!is_ok && !has_reference_ && !entrant.candidate) {
    fail<ArgumentError>("{} cannot be the reference ({}): {}", describe(entrant.values), name_of(answer.outcome),
                        answer.message);
  }
  const double seconds = is_ok ? answer.details["seconds"].get<double>() : 0;
  if (is_ok && !std::exchange(has_reference_, true)) {
    ledger_.reference() = entrant.values;
    if (answer.details["changes_nothing"].get<bool>())
      warn(fmt::format("the reference {} changes no array, so wrong candidates may pass; give the kernel real data",
                       describe(entrant.values)));
  }
  // One that takes so much longer than any before it is no candidate, even if it would end.
  slowest_ = std::max(slowest_, seconds);
  if (has_reference_) workers_.launch_timeout = std::min(options_.timeout, 5 + 20 * slowest_);
  if (!entrant.candidate) return;
  search_.report(*entrant.candidate, is_ok ? std::optional(seconds) : std::nullopt, entrant.cost);
  ledger_.add({entrant.values, answer.outcome, seconds, false, answer.message});
}

std::optional<Workers::Answer> Contest::measure_now(const Values& values, bool is_checked) {
  if (workers_.is_busy(timer)) workers_.dismiss(timer);
  at_work_[timer].reset();
  for (bool is_asked = false; go_on();) {
    if (!workers_.is_alive(timer)) {
      workers_.ask(timer, {{"task", "prepare"}});
    } else if (!workers_.is_busy(timer)) {
      ask_to_measure(values, is_checked, 0);
      is_asked = true;
    }
    for (const Workers::Answer& answer : workers_.wait(0.05)) {
      if (is_asked) return answer;
      take(answer);
    }
  }
  return std::nullopt;
}

// The quickest of many noisy times is likely a lucky one. So the best few are timed anew, in turns, which lets a change
// of the machine's speed meet them all.
void Contest::hold_finals() {
  std::vector<Trial> others = ledger_.ranked();
  std::erase_if(others, [](const Trial& trial) { return trial.outcome != Outcome::Ok; });
  std::stable_sort(others.begin(), others.end(), [](const Trial& a, const Trial& b) { return a.seconds < b.seconds; });
  std::vector<std::pair<Trial, std::vector<double>>> finalists;
  const auto is_late = [&] { return options_.budget && host_seconds() - setting_.start > *options_.budget; };
  const auto time = [&](Trial& trial, std::vector<double>& times) {
    const std::optional<Workers::Answer> answer = measure_now(trial.values, times.empty());
    if (answer && answer->outcome == Outcome::Ok) times.push_back(answer->details["seconds"]);
    if (answer && answer->outcome != Outcome::Ok)
      ledger_.add(trial = {trial.values, answer->outcome, 0, false, answer->message});
  };
  for (Trial& trial : others) {
    if (std::exchange(trial.is_finalist, false)) ledger_.add(trial);
  }
  for (Trial& trial : others) {
    if (is_stopped_ || (!finalists.empty() && (finalists.size() == most_finalists ||
                                               trial.seconds > 1.2 * finalists[0].first.seconds || is_late())))
      break;
    std::vector<double> times;
    time(trial, times);
    if (!times.empty()) finalists.emplace_back(trial, times);
  }
  for (int round = 1; round < final_rounds && finalists.size() > 1 && !is_late(); ++round) {
    for (auto& [trial, times] : finalists) {
      if (trial.outcome == Outcome::Ok) time(trial, times);
    }
  }
  for (auto& [trial, times] : finalists) {
    std::sort(times.begin(), times.end());
    if (trial.outcome == Outcome::Ok) ledger_.add({trial.values, Outcome::Ok, times[(times.size() - 1) / 2], true});
  }
}

}  // namespace kernsmith::detail
