#include "base/process.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace kernsmith {
namespace {

std::atomic<unsigned> generation;
std::atomic<bool> exiting;
std::atomic<void (*)()> exit_action;

void begin_exit() {
  if (const auto action = exit_action.exchange(nullptr)) action();
  exiting = true;
}

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

ProcessResult run_process(const std::vector<std::string>& arguments, const std::string& scratch) {
  std::vector<std::string> variables{"LC_ALL=C", "TMPDIR=" + scratch};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view entry = *variable;
    if (!entry.starts_with("LC_ALL=") && !entry.starts_with("TMPDIR=") && !entry.starts_with("LD_PRELOAD=")) {
      variables.emplace_back(entry);
    }
  }
  // A file, not a pipe: a fork on another thread would hold a pipe open.
  const std::string log = scratch + "/output";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 1, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&actions, 1, 2);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments.at(0).c_str(), &actions, nullptr, pointers_to(arguments).data(),
                                pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail<FileError>("cannot run '{}': {}", arguments[0], errno_text(error));
  // Where SIGCHLD is ignored there is no status to collect, and the caller judges by what the program wrote.
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  ProcessResult result{status == 0, read_file(log)};
  if (WIFSIGNALED(status)) result.output += fmt::format("{} was ended by signal {}\n", arguments[0], WTERMSIG(status));
  return result;
}

std::string find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return access(name.c_str(), X_OK) == 0 ? name : "";
  const std::string folders = environment("PATH") + ":/usr/bin:/bin";
  for (const std::string_view folder : split(folders, ":")) {
    std::string path = fmt::format("{}/{}", folder, name);
    if (access(path.c_str(), X_OK) == 0) return path;
  }
  return {};
}

unsigned fork_generation() {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++generation; });
  return generation.load(std::memory_order_relaxed);
}

bool is_exiting() { return exiting; }

void call_at_exit(void (*action)()) {
  exit_action = action;
  std::atexit(begin_exit);
  // A driver makes static objects as late as its first compile, and those go before any earlier atexit handler.
  // The thread-local objects of the exiting thread go before them all.
  struct Sentinel {
    ~Sentinel() { begin_exit(); }
  };
  if (gettid() == getpid()) [[maybe_unused]]
    thread_local const Sentinel sentinel;
}

}  // namespace kernsmith
