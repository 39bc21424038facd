#include "progress_bar.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <kernsmith/error.hpp>
#include <utility>

namespace kernsmith::cli {
namespace {

std::atomic<bool> stop_is_requested;

void handle_stops(void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

}  // namespace

ProgressBar::ProgressBar() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

double ProgressBar::elapsed() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

Progress ProgressBar::counter(const std::string& things) {
  return [this, things](std::int64_t done, std::int64_t total) {
    const std::string count = fmt::format("{} of {} {}", done, total, things);
    if (StopRequest::is_made() && done < total) throw InterruptedError("interrupted after " + count);
    show(double(done) / double(std::max<std::int64_t>(total, 1)), count);
  };
}

void ProgressBar::show(double part, const std::string& text) {
  const double elapsed = this->elapsed();
  if (!is_terminal_ && elapsed < next_line_) return;
  next_line_ = elapsed + 10;
  part = std::clamp(part, 0.0, 1.0);
  const std::string left = part > 0.02 ? fmt::format(", about {:.0f} s left", elapsed / part - elapsed) : "";
  const std::string line = fmt::format("[{:-<20}] {}, {:.0f} s{}",
                                       std::string(static_cast<std::size_t>(20 * part), '#'), text, elapsed, left);
  if (!is_terminal_) return fmt::print(stderr, "{}\n", line);
  winsize size{};
  const bool has_width = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1;
  fmt::print(stderr, "\r{}\033[K", line.substr(0, has_width ? size.ws_col - 1 : line.size()));
  is_shown_ = true;
}

void ProgressBar::erase() {
  if (std::exchange(is_shown_, false)) std::fputs("\r\033[K", stderr);
}

StopRequest::StopRequest() {
  handle_stops([](int) { stop_is_requested = true; });
}

StopRequest::~StopRequest() { handle_stops(SIG_DFL); }

bool StopRequest::is_made() { return stop_is_requested; }

}  // namespace kernsmith::cli
