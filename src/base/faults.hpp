#pragma once

#include <kernsmith/interrupt.hpp>
#include <optional>
#include <string>

namespace kernsmith {

/// Calls `function(argument)`. If it touches memory that it must not, traps, or calls `abandon`, it is cut short with
/// nothing unwound, and the cause is returned. Faults elsewhere in the process go to their previous handlers.
/// With an `interrupt`, a request cuts it short too, so it must take no lock.
std::optional<std::string> run_guarded(void (*function)(void*), void* argument, const Interrupt* interrupt = nullptr);

/// Cuts short what runs under `interrupt` on any thread. A signal handler that blocks SIGTRAP may call this.
void stop_guarded(const Interrupt& interrupt) noexcept;

/// Where the last `run_guarded` of this thread that was cut short faulted; null if it was abandoned.
const void* faulting_instruction();

/// Leaves the `run_guarded` of this thread, with `cause` as its result.
[[noreturn]] void abandon(const char* cause);

/// Sets what is printed if a driver's own thread faults in code that was loaded from a path holding `marker`.
/// Both are literals.
void explain_foreign_faults(const char* marker, const char* explanation);

}  // namespace kernsmith
