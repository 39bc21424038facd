#pragma once

#include <functional>
#include <stdexcept>
#include <string>

namespace kernsmith {

/// What went wrong. Codes are only ever appended.
enum class ErrorCode {
  Argument = 1,  ///< A value that the operation cannot take.
  Template,      ///< The source could not be rendered with the given values.
  Compile,       ///< The source does not compile, or holds a construct that the device cannot run.
  Device,        ///< A device is missing, or its driver failed.
  Unsupported,   ///< The device or this build lacks what was asked for.
  OutOfMemory,   ///< An allocation does not fit.
  KernelFault,   ///< A kernel faulted while it ran.
  File,          ///< A file could not be read or written, or is not in its format.
  Fork,          ///< A device of the parent was used in a forked child.
  Interrupted,   ///< A plan, a wait or a launch was asked to stop.
  Check,         ///< The checker found a mistake in a kernel; see CheckError.
  NonFinite,     ///< A simulation reached a value that is infinite or not a number.
  Convergence,   ///< An iteration did not reach its answer.
};

/// The base of everything that kernsmith throws. The message gives the operation, what came and what was expected.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

/// One type for each code, so that a handler can catch one kind.
template <ErrorCode Code>
class ErrorOf : public Error {
 public:
  explicit ErrorOf(const std::string& message) : Error(Code, message) {}
};

using ArgumentError = ErrorOf<ErrorCode::Argument>;
using TemplateError = ErrorOf<ErrorCode::Template>;
using CompileError = ErrorOf<ErrorCode::Compile>;
using DeviceError = ErrorOf<ErrorCode::Device>;
using UnsupportedError = ErrorOf<ErrorCode::Unsupported>;
using OutOfMemoryError = ErrorOf<ErrorCode::OutOfMemory>;
using KernelFaultError = ErrorOf<ErrorCode::KernelFault>;
using FileError = ErrorOf<ErrorCode::File>;
using ForkError = ErrorOf<ErrorCode::Fork>;
using InterruptedError = ErrorOf<ErrorCode::Interrupted>;
using NonFiniteError = ErrorOf<ErrorCode::NonFinite>;
using ConvergenceError = ErrorOf<ErrorCode::Convergence>;

using WarningHandler = std::function<void(const std::string& message)>;

/// Sends warnings to `handler`, and returns the previous one. An empty handler prints them to standard error.
/// The handler runs on the thread that met the cause, and may throw.
WarningHandler set_warning_handler(WarningHandler handler);

}  // namespace kernsmith
