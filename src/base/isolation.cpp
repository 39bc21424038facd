#include "base/isolation.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "base/errors.hpp"
#include "base/files.hpp"

namespace kernsmith {
namespace {

[[noreturn]] void serve_in_child(const std::function<std::string()>& work, unsigned seconds, int output) {
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGINT}) std::signal(fault, SIG_DFL);
  prctl(PR_SET_DUMPABLE, 0);
  const rlimit limit{seconds, seconds};
  setrlimit(RLIMIT_CPU, &limit);
  try {
    // The length goes first, since the parent may be one that cannot wait for a status.
    const std::string result = work();
    _exit(write_all(output, fmt::format("{:20}", result.size())) && write_all(output, result) ? 0 : 1);
  } catch (...) {
    _exit(1);
  }
}

}  // namespace

std::optional<std::string> run_isolated(const std::function<std::string()>& work, unsigned seconds) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) fail<FileError>("cannot make a pipe: {}", errno_text(errno));
  const Descriptor input(ends[0]);
  std::optional<Descriptor> output(ends[1]);
  const pid_t child = fork();
  if (child < 0) fail<FileError>("cannot start a process: {}", errno_text(errno));
  if (child == 0) serve_in_child(work, seconds, ends[1]);
  output.reset();
  const std::string bytes = read_all(input.get()).value_or("");
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
  if (bytes.size() < 20 || !bytes.starts_with(fmt::format("{:20}", bytes.size() - 20))) return std::nullopt;
  return bytes.substr(20);
}

}  // namespace kernsmith
