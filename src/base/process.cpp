#include "base/process.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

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

// The process's own, apart from those that `settings` give. One with no value is left out.
std::vector<std::string> environment_with(const std::vector<std::string>& settings) {
  std::vector<std::string> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view entry = *variable;
    const auto replaces = [&](const std::string& setting) {
      return setting.starts_with(entry.substr(0, entry.find('=') + 1));
    };
    if (std::none_of(settings.begin(), settings.end(), replaces)) variables.emplace_back(entry);
  }
  std::copy_if(settings.begin(), settings.end(), std::back_inserter(variables),
               [](const std::string& each) { return !each.ends_with('='); });
  return variables;
}

int wait_for(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace

ProcessResult run_process(const std::vector<std::string>& arguments, const std::string& scratch) {
  const std::vector<std::string> variables =
      environment_with({"LC_ALL=C", "TMPDIR=" + scratch, "PWD=/proc/self/cwd", "LD_PRELOAD="});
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
  const int status = wait_for(child);
  ProcessResult result{status == 0, read_file(log)};
  if (WIFSIGNALED(status)) result.output += fmt::format("{} was ended by signal {}\n", arguments[0], WTERMSIG(status));
  return result;
}

Child::Child(const std::vector<std::string>& arguments, const std::vector<std::string>& settings,
             const std::string& log) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    fail<FileError>("cannot run '{}': {}", arguments.at(0), errno_text(errno));
  socket_ = Descriptor(ends[0]);
  const Descriptor other_end(ends[1]);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, other_end.get(), 0);
  posix_spawn_file_actions_addopen(&actions, 1, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 2, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error = posix_spawn(&process_, arguments.at(0).c_str(), &actions, &attributes,
                                pointers_to(arguments).data(), pointers_to(environment_with(settings)).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail<FileError>("cannot run '{}': {}", arguments[0], errno_text(error));
}

Child::~Child() { end(); }

void Child::kill() const {
  if (process_ > 0) ::kill(-process_, SIGKILL);
}

std::string Child::end() {
  if (process_ <= 0) return "";
  kill();
  const int status = wait_for(std::exchange(process_, 0));
  return WIFSIGNALED(status) ? fmt::format("signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)))
                             : fmt::format("status {}", WEXITSTATUS(status));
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
