#include "calls.hpp"

#include <unistd.h>

#include <csignal>
#include <ctime>

#include "base/process.hpp"

namespace kernsmith::python {

KERNSMITH_RECORD(Finding, "Finding", std::string(name_of(it.kind)), it.file, it.line,
                 Shape(it.thread.begin(), it.thread.end()), Shape(it.block.begin(), it.block.end()), it.count,
                 it.message);

namespace {

Interrupt keyboard;
void (*pythons_handler)(int) = nullptr;

void on_ctrl_c(int signal) {
  pythons_handler(signal);
  keyboard.request();
}

// Python's handler only sets a flag, which a thread in a kernel never sees, so ours goes before it. Ours is dropped
// whenever a handler is set, as Jupyter does for each cell, and comes back if Ctrl-C still means KeyboardInterrupt.
void watch_keyboard() {
  struct sigaction action{};
  sigaction(SIGINT, nullptr, &action);
  const auto handler = action.sa_handler;
  if (handler == on_ctrl_c || handler == SIG_DFL || handler == SIG_IGN || (action.sa_flags & SA_SIGINFO) != 0) return;
  if (pythons_handler != nullptr && handler != pythons_handler) return;
  const nb::module_ signals = nb::module_::import_("_signal");
  if (!signals.attr("getsignal")(SIGINT).is(signals.attr("default_int_handler"))) return;
  pythons_handler = handler;
  action.sa_handler = on_ctrl_c;
  sigaddset(&action.sa_mask, SIGTRAP);
  sigaction(SIGINT, &action, nullptr);
}

// Python ends a daemon thread that wants the lock at exit by unwinding its stack, which C++ frames do not survive.
struct Parking {
  bool has_lock = false;

  ~Parking() {
    while (!has_lock) pause();
  }
};

// They wait until the call is over: the library may hold a lock that Python code must not run under.
thread_local std::vector<std::string> warnings;
std::atomic<int> waiting_warnings;

}  // namespace

[[gnu::noinline]] void take_lock(PyThreadState* thread) {
  Parking parking;
  PyEval_RestoreThread(thread);
  parking.has_lock = true;
}

[[gnu::noinline]] Locked::Locked() {
  Parking parking;
  while (!nb::is_alive()) pause();
  state_ = PyGILState_Ensure();
  parking.has_lock = true;
}

Interrupt* Released::keyboard_interrupt() {
  // Only the main thread gets past its own answer, which a fork may change.
  thread_local std::pair<unsigned, bool> is_main{-1, false};
  static timespec watched;
  if (const unsigned generation = fork_generation(); is_main.first != generation)
    is_main = {generation, gettid() == getpid()};
  if (!is_main.second) return nullptr;
  // At most once in a tick of the clock, since looking takes a system call.
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  if (now.tv_nsec != watched.tv_nsec || now.tv_sec != watched.tv_sec) {
    watched = now;
    watch_keyboard();
  }
  return &keyboard;
}

void issue_warnings() {
  if (waiting_warnings.load(std::memory_order_relaxed) == 0) return;
  const std::vector<std::string> messages = std::exchange(warnings, {});
  waiting_warnings -= static_cast<int>(messages.size());
  for (const std::string& message : messages) from_package("_errors", "warn")(message);
}

void raise(const Error& error) noexcept {
  if (error.code() == ErrorCode::Interrupted && PyErr_CheckSignals() != 0) return;
  try {
    issue_warnings();
    const auto* check = dynamic_cast<const CheckError*>(&error);
    const nb::object exception =
        from_package("_errors", "_make")(static_cast<int>(error.code()), std::string(error.what()),
                                         check != nullptr ? check->findings() : std::vector<Finding>());
    PyErr_SetObject(exception.type().ptr(), exception.ptr());
  } catch (nb::python_error& instead) {
    instead.restore();
  }
}

void connect_errors() {
  set_warning_handler([](const std::string& message) {
    if (Py_IsInitialized() == 0 || PyGILState_GetThisThreadState() == nullptr) {
      std::fprintf(stderr, "kernsmith: warning: %s\n", message.c_str());
      return;
    }
    warnings.push_back(message);
    ++waiting_warnings;
  });
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      raise(error);
    }
  });
}

std::shared_ptr<void> keep(nb::handle object) {
  return {object.inc_ref().ptr(), [](PyObject* kept) {
            if (!nb::is_alive()) return;
            const Locked locked;
            Py_DECREF(kept);
          }};
}

void check_signals() {
  const Locked locked;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

}  // namespace kernsmith::python
