#pragma once

#include <kernsmith/tuner.hpp>

#include "base/process.hpp"
#include "tune/channel.hpp"

namespace kernsmith::detail {

/// The tuner's side of its worker processes. Each has one request at a time, and starts anew after a crash.
class Workers {
 public:
  struct Answer {
    std::size_t worker;
    Trial::Outcome outcome;
    std::string message;
    Json details = {};
  };

  /// `folder` holds the job. Throws FileError if the worker's program is missing.
  Workers(std::string folder, std::size_t count, double timeout);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  std::size_t size() const { return workers_.size(); }
  bool is_busy(std::size_t worker) const { return workers_[worker].is_busy; }
  /// False before its first request, and after a crash or a timeout.
  bool is_alive(std::size_t worker) const { return workers_[worker].process != nullptr; }

  void ask(std::size_t worker, const Json& request);
  /// Ends it, and drops its request.
  void dismiss(std::size_t worker);
  /// Those that come within `seconds`; it returns at the first.
  std::vector<Answer> wait(double seconds);

  /// The most seconds after a worker has said that it launches.
  double launch_timeout;

 private:
  struct Worker {
    std::unique_ptr<Child> process;
    std::optional<Channel> channel;
    bool is_busy = false;
    bool is_launching = false;
    double since = 0;
  };

  std::string log_of(std::size_t worker) const;
  std::optional<Answer> answer_of(std::size_t index, bool is_readable);

  std::string folder_;
  double timeout_;
  std::vector<std::string> command_;
  std::vector<std::string> settings_;
  std::vector<Worker> workers_;
};

}  // namespace kernsmith::detail
