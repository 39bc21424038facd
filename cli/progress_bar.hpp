#pragma once

#include <chrono>
#include <kernsmith/progress.hpp>
#include <string>

namespace kernsmith::cli {

/// One line on standard error that is redrawn on a terminal, and elsewhere printed every 10 seconds.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  /// The seconds since it was made.
  double elapsed() const;
  void show(double part, const std::string& text);
  /// Shows a count of `things`, and throws InterruptedError if a StopRequest is made before the end.
  Progress counter(const std::string& things);
  /// Makes room for other output, until the next `show`.
  void erase();

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool is_terminal_;
  bool is_shown_ = false;
  double next_line_ = 10;
};

/// While it lives, Ctrl-C and SIGTERM only set a flag. A second one ends the process.
class StopRequest {
 public:
  StopRequest();
  StopRequest(const StopRequest&) = delete;
  StopRequest& operator=(const StopRequest&) = delete;
  ~StopRequest();

  static bool is_made();
};

}  // namespace kernsmith::cli
