#pragma once

#include <string>
#include <vector>

namespace kernsmith {

struct ProcessResult {
  bool succeeded = false;
  std::string output;  ///< Standard output and standard error together.
};

/// Runs a program, with no shell, in the C locale and with `scratch` as its TMPDIR. Throws FileError if it cannot
/// start.
ProcessResult run_process(const std::vector<std::string>& arguments, const std::string& scratch);

/// The path of a program, by the rules of the shell; empty if there is none.
std::string find_program(const std::string& name);

/// How many forks lie between the first process and this one. What was opened at another count is the parent's.
unsigned fork_generation();

/// Whether the process has begun to exit, so that drivers may already be gone. Known once `call_at_exit` was used.
bool is_exiting();

/// Calls `action` when the process exits, before the static objects of libraries that are loaded by now are destroyed.
/// Once this was called on the main thread, that is before any static object is.
void call_at_exit(void (*action)());

}  // namespace kernsmith
