#include "base/faults.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <mutex>
#include <vector>

#include "base/files.hpp"
#include "base/process.hpp"

namespace kernsmith {
namespace {

// Where a signal handler finds the threads that it has to stop.
struct alignas(64) Seat {
  std::atomic<pid_t> thread;
  std::atomic<const Interrupt*> interrupt;
};
std::array<Seat, 1024> seats;

// This thread's seat, if one is free. A thread has another number in a forked child.
class Seated {
 public:
  ~Seated() {
    if (seat_ != nullptr) seat_->thread = 0;
  }

  Seat* seat() {
    if (generation_ == fork_generation()) return seat_;
    generation_ = fork_generation();
    for (Seat& each : seats) {
      if (pid_t none = 0; each.thread.compare_exchange_strong(none, gettid())) return seat_ = &each;
    }
    return seat_ = nullptr;
  }

 private:
  Seat* seat_ = nullptr;
  std::optional<unsigned> generation_;
};

struct Guard {
  sigjmp_buf exit;
  Seat* seat;
  int signal;
  void* address;
  char cause[512];
};

// Initial-exec, because the handler may run on a thread that has never touched it, and must not allocate.
[[gnu::tls_model("initial-exec")]] thread_local Guard* current_guard = nullptr;
struct sigaction previous[NSIG];
std::atomic<const char*> foreign_marker;
std::atomic<const char*> foreign_explanation;

[[gnu::tls_model("initial-exec")]] thread_local const void* last_instruction = nullptr;

void* instruction_of([[maybe_unused]] void* context) {
#ifdef __x86_64__
  return reinterpret_cast<void*>(static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP]);
#elif defined(__aarch64__)
  return reinterpret_cast<void*>(static_cast<ucontext_t*>(context)->uc_mcontext.pc);
#else
  return nullptr;
#endif
}

void explain_if_foreign(void* context) {
  Dl_info code{};
  const char* marker = foreign_marker;
  if (marker == nullptr || dladdr(instruction_of(context), &code) == 0) return;
  if (std::strstr(code.dli_fname, marker) == nullptr) return;
  if (const char* explanation = foreign_explanation.exchange(nullptr)) write_all(2, explanation);
}

void on_fault(int signal, siginfo_t* details, void* context) {
  const bool is_stop = details->si_code == SI_QUEUE && details->si_value.sival_ptr == &seats;
  Guard* guard = current_guard;
  // The thread may have gone on to other work since the signal was sent.
  const Interrupt* interrupt = guard != nullptr && guard->seat != nullptr ? guard->seat->interrupt.load() : nullptr;
  if (is_stop && (interrupt == nullptr || !interrupt->is_requested())) return;
  if (guard != nullptr && (is_stop || details->si_code > 0)) {
    guard->signal = signal;
    guard->address = details->si_addr;
    last_instruction = instruction_of(context);
    // A handler that passed the signal on, such as a sanitizer's, may have blocked it.
    pthread_sigmask(SIG_SETMASK, &static_cast<ucontext_t*>(context)->uc_sigmask, nullptr);
    siglongjmp(guard->exit, 1);
  }
  if (signal != SIGFPE) explain_if_foreign(context);
  const struct sigaction& before = previous[signal];
  if (before.sa_handler == SIG_DFL || before.sa_handler == SIG_IGN) {
    sigaction(signal, &before, nullptr);
    if (details->si_code <= 0) raise(signal);
  } else if ((before.sa_flags & SA_SIGINFO) != 0) {
    before.sa_sigaction(signal, details, context);
  } else {
    before.sa_handler(signal);
  }
}

void install_handlers() {
  static std::once_flag once;
  std::call_once(once, [] {
    struct sigaction action{};
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP}) sigaction(signal, &action, &previous[signal]);
  });
}

// The handler needs a stack of its own when the fault is an overflow.
class SignalStack {
 public:
  SignalStack() {
    install_handlers();
    stack_t stack{};
    if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
    memory_.resize(128 << 10);
    stack = {.ss_sp = memory_.data(), .ss_flags = 0, .ss_size = memory_.size()};
    sigaltstack(&stack, nullptr);
  }
  ~SignalStack() {
    const stack_t none{.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
    if (!memory_.empty()) sigaltstack(&none, nullptr);
  }

 private:
  std::vector<char> memory_;
};

std::string describe_fault(const Guard& guard) {
  if (guard.signal == 0) return guard.cause;
  if (guard.signal == SIGFPE) return "an integer was divided by zero";
  if (guard.signal == SIGILL || guard.signal == SIGTRAP) return "it trapped, or reached code that cannot run";
  return fmt::format("it touched an invalid or misaligned address ({}), or overflowed its stack", guard.address);
}

}  // namespace

std::optional<std::string> run_guarded(void (*function)(void*), void* argument, const Interrupt* interrupt) {
  thread_local const SignalStack stack;
  thread_local Seated seated;
  thread_local Guard guard;
  const auto leave = [] {
    current_guard = nullptr;
    if (guard.seat != nullptr) guard.seat->interrupt.store(nullptr, std::memory_order_release);
  };
  guard.seat = interrupt != nullptr ? seated.seat() : nullptr;
  if (sigsetjmp(guard.exit, 0) != 0) {
    leave();
    return describe_fault(guard);
  }
  current_guard = &guard;
  if (guard.seat != nullptr) guard.seat->interrupt = interrupt;
  if (interrupt != nullptr && interrupt->is_requested()) abandon("it was interrupted");
  function(argument);
  leave();
  return std::nullopt;
}

void stop_guarded(const Interrupt& interrupt) noexcept {
  const int error = errno;
  struct sigaction now{};
  sigaction(SIGTRAP, nullptr, &now);
  siginfo_t details{};
  details.si_code = SI_QUEUE;
  details.si_value.sival_ptr = &seats;
  for (const Seat& seat : seats) {
    if (now.sa_sigaction == on_fault && seat.interrupt == &interrupt)
      syscall(SYS_rt_tgsigqueueinfo, getpid(), seat.thread.load(), SIGTRAP, &details);
  }
  errno = error;
}

const void* faulting_instruction() { return last_instruction; }

void abandon(const char* cause) {
  last_instruction = nullptr;
  Guard& guard = *current_guard;
  guard.signal = 0;
  std::snprintf(guard.cause, sizeof guard.cause, "%s", cause);
  siglongjmp(guard.exit, 1);
}

void explain_foreign_faults(const char* marker, const char* explanation) {
  foreign_explanation = explanation;
  foreign_marker = marker;
  install_handlers();
}

}  // namespace kernsmith
