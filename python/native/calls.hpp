#pragma once

#include "convert.hpp"

/// How Python calls the library: without the interpreter's lock, open to Ctrl-C, and with warnings as Python's.
namespace kernsmith::python {

/// Turns the library's exceptions and warnings into Python's.
void connect_errors();

/// Sets the Python exception that stands for it.
void raise(const Error& error) noexcept;

/// What a call does about Ctrl-C and the lock.
enum class Call {
  Usual,
  /// It usually takes a microsecond, so it keeps the lock if Python has no other thread.
  Brief,
  /// It looks for signals itself, where it can stop in good order.
  Whole,
};

/// As PyEval_RestoreThread. Once the interpreter is ending, it never returns on another thread than that one's.
void take_lock(PyThreadState* thread);

/// Holds the interpreter's lock, on any thread.
class Locked {
 public:
  Locked();
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;
  ~Locked() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_;
};

/// While it lives, other Python threads run.
class Released {
 public:
  explicit Released(Call call)
      : scope_(call != Call::Whole ? keyboard_interrupt() : nullptr),
        thread_(call == Call::Brief && is_alone() ? nullptr : PyEval_SaveThread()) {}
  Released(const Released&) = delete;
  Released& operator=(const Released&) = delete;
  ~Released() {
    if (thread_ != nullptr) take_lock(thread_);
  }

 private:
  /// What Ctrl-C requests; null unless this is the thread on which Python raises KeyboardInterrupt.
  static Interrupt* keyboard_interrupt();

  static bool is_alone() {
    const PyThreadState* own = PyThreadState_Get();
    return own->prev == nullptr && own->next == nullptr;
  }

  Interrupt::Scope scope_;
  PyThreadState* thread_;
};

/// Issues the warnings that this thread's calls have met. A filter may turn them into an exception.
void issue_warnings();

/// Calls `function`, which touches no Python object. All that may wait for a device, a compiler or a lock of the
/// library's goes through here.
template <class F>
auto without_lock(const F& function, Call call = Call::Usual) {
  if constexpr (std::is_void_v<decltype(function())>) {
    (Released(call), function());
    issue_warnings();
  } else {
    auto result = (Released(call), function());
    issue_warnings();
    return result;
  }
}

/// Keeps `object` alive from any thread.
std::shared_ptr<void> keep(nb::handle object);

/// Runs Python's signal handlers from a thread without the lock, and throws what they raise.
void check_signals();

/// A callback for work without the lock, which heeds Ctrl-C and calls `function` unless that is None.
inline Progress progress_to(nb::handle function) {
  if (!function.is_none() && PyCallable_Check(function.ptr()) == 0)
    throw ArgumentError("`progress` is a function of two counts: what is done, and the total");
  return [function](std::int64_t done, std::int64_t total) {
    const Locked locked;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (!function.is_none()) function(done, total);
  };
}

/// For `__reduce__`: what unpickles as `make(arguments...)`.
template <class... Args>
Anything pickled_as(nb::handle make, const Args&... arguments) {
  return nb::make_tuple(from_package("_pickles", "restore"), nb::make_tuple<nb::rv_policy::copy>(make, arguments...));
}

/// The device of the first array among these.
template <class... Given>
std::optional<Device> home_of(const Given&... given) {
  std::optional<Device> home;
  [[maybe_unused]] const auto note = [&]<class T>(const T& each) {
    if constexpr (std::is_same_v<T, Where>) {
      if (each.device) home = each.device;
    } else if constexpr (std::is_same_v<T, ArrayLike>) {
      if (const Array* array = array_of(each); array != nullptr && !home) home = array->device();
    }
  };
  (note(given), ...);
  return home;
}

template <class T>
using Given = std::conditional_t<std::is_same_v<T, const Array&>, const ArrayLike&, T>;

template <class T>
decltype(auto) resolve(Given<T>& given, const std::optional<Device>& home) {
  if constexpr (std::is_same_v<T, const Array&>) {
    return to_array(given, home);
  } else {
    return static_cast<T&&>(given);
  }
}

template <class R, class... Parameters>
auto released(R (*function)(Parameters...)) {
  return [function](Given<Parameters>... given) -> R {
    [[maybe_unused]] const std::optional<Device> home = home_of(given...);
    const auto call = [function](auto&&... arguments) {
      return without_lock([&] { return function(std::forward<decltype(arguments)>(arguments)...); });
    };
    return call(resolve<Parameters>(given, home)...);
  };
}

/// A function for nanobind that runs `function` without the lock. An Array parameter takes what `asarray` takes, and
/// data of the host's goes to the device of the other arrays.
template <class Lambda>
  requires std::is_class_v<Lambda>
auto released(Lambda function) {
  return released(+function);
}

template <class R, class Self, class... Parameters>
auto released(R (Self::*method)(Parameters...) const) {
  return [method](const Self& self, Parameters... arguments) -> std::remove_cvref_t<R> {
    return without_lock([&] { return (self.*method)(arguments...); });
  };
}

void bind_devices(nb::module_& module);
void bind_array(nb::module_& module);
void bind_elementwise(nb::module_& module, nb::class_<Array>& array);
void bind_indexing(nb::class_<Array>& array);
void bind_routines(nb::module_& module, nb::class_<Array>& array);
void bind_exchange(nb::module_& module);
void bind_programs(nb::module_& module);
void bind_snippets(nb::module_& module);
void bind_textures(nb::module_& module);
void bind_plans(nb::module_& module);
void bind_profiler(nb::module_& module);
void bind_tuner(nb::module_& module);
void bind_scattering(nb::module_& module);
void bind_spiking(nb::module_& module);
void bind_ode(nb::module_& module);
void bind_neurons(nb::module_& module);
void bind_neighbors(nb::module_& module);
void bind_imaging(nb::module_& module);
void bind_matching(nb::module_& module);
void bind_linalg(nb::module_& module);
void bind_stats(nb::module_& module);
void bind_snp(nb::module_& module);

}  // namespace kernsmith::python
