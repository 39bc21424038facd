#pragma once

#include <deque>

#include "tune/ledger.hpp"
#include "tune/search.hpp"
#include "tune/workers.hpp"

namespace kernsmith::detail {

/// Runs one tuning. Worker 0 checks and times the candidates, which all others compile.
class Contest {
 public:
  struct Setting {
    const TuneOptions& options;
    const Space& space;
    const std::vector<std::size_t>& numbers;
    std::function<LaunchSizes(const Values&)> sizes_of;
    bool is_on_gpu;
    double start;  ///< By `host_seconds`.
  };

  Contest(Setting setting, Ledger& ledger, const std::string& folder);

  /// False if the progress function stopped it.
  bool run();

  std::size_t resumed = 0;

 private:
  struct Entrant {
    Values values;
    std::optional<std::size_t> candidate;  ///< Unset for a reference that was named or stored.
    std::size_t turn = 0;
    double cost = 0;  ///< The seconds that workers spent on it; while one has it, less the time at which that began.
  };

  bool is_time_up() const;
  double seconds_left() const;
  bool go_on();
  std::optional<Entrant> next_entrant();
  void start_compiles();
  std::deque<Entrant>::iterator next_to_measure();
  void start_measuring();
  void ask_to_measure(const Values& values, bool is_checked, double best);
  void take(const Workers::Answer& answer);
  void note(const Entrant& entrant, const Workers::Answer& answer);
  std::size_t compiling() const;

  void hold_finals();
  std::optional<Workers::Answer> measure_now(const Values& values, bool is_checked);

  const Setting setting_;
  const TuneOptions& options_;
  Ledger& ledger_;
  Search search_;
  Workers workers_;
  std::vector<std::optional<Entrant>> at_work_;
  std::deque<Entrant> ready_;
  std::optional<Entrant> set_reference_;
  std::size_t turns_ = 0;
  bool has_reference_ = false;
  bool is_exhausted_ = false;
  bool is_stopped_ = false;
  bool is_measuring_batch_ = false;
  double slowest_ = 0;
  double last_progress_ = 0;
};

}  // namespace kernsmith::detail
