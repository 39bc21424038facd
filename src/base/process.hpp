#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"

namespace kernsmith {

struct ProcessResult {
  bool succeeded = false;
  std::string output;  ///< Standard output and standard error together.
};

/// Runs a program, with no shell, in the C locale and with `scratch` as its TMPDIR. Its PWD is /proc/self/cwd, so that
/// a compiler's output names no particular folder. Throws FileError if it cannot start.
ProcessResult run_process(const std::vector<std::string>& arguments, const std::string& scratch);

/// A program that runs beside this one in a process group of its own, with a socket as its standard input.
class Child {
 public:
  /// `settings` are NAME=VALUE, and `log` takes its standard error. Throws FileError if it cannot start.
  Child(const std::vector<std::string>& arguments, const std::vector<std::string>& settings, const std::string& log);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  int socket() const { return socket_.get(); }
  /// Kills it and all that it started, and returns at once.
  void kill() const;
  /// The same, and waits. Returns how it ended, such as "signal 11 (Segmentation fault)".
  std::string end();

 private:
  int process_ = 0;
  Descriptor socket_;
};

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
