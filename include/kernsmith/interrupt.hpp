#pragma once

#include <atomic>

namespace kernsmith {

/// Lets a signal handler, or another thread, cut short what a thread waits for.
class Interrupt {
 public:
  /// While it lives, this thread's waits for a device and its launches on `cpu` throw InterruptedError once `request`
  /// is called. Earlier requests are forgotten. Queued work goes on; a launch on `cpu` stops where it is, so its arrays
  /// hold partial results. With null, nothing can be interrupted.
  class Scope {
   public:
    explicit Scope(Interrupt* interrupt) noexcept;
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Interrupt* outer_;
  };

  /// A signal handler may call this if its mask holds SIGTRAP, which is how a kernel on `cpu` is stopped.
  void request() noexcept;
  bool is_requested() const noexcept { return requested_; }

  /// That of this thread's innermost Scope, or null.
  static const Interrupt* current() noexcept;

 private:
  std::atomic<bool> requested_ = false;
};

}  // namespace kernsmith
