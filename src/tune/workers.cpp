#include "tune/workers.hpp"

#include <dlfcn.h>
#include <poll.h>

#include <climits>
#include <cstdlib>
#include <filesystem>
#include <kernsmith/cache.hpp>

#include "base/text.hpp"
#include "runtime/profile/events.hpp"

namespace kernsmith::detail {
namespace {

char library_path[PATH_MAX];

// At load time, since the loader's path may be relative to a folder that the process later leaves.
[[gnu::constructor]] void find_library() {
  Dl_info place{};
  if (dladdr(library_path, &place) == 0 || realpath(place.dli_fname, library_path) == nullptr) library_path[0] = '\0';
}

}  // namespace

Workers::Workers(std::string folder, std::size_t count, double timeout)
    : launch_timeout(timeout),
      folder_(std::move(folder)),
      timeout_(timeout),
      command_{std::filesystem::path(library_path).replace_filename("kernsmith-worker"), library_path, folder_},
      // With the job's folder as theirs, what a killed compiler leaves behind is removed too.
      settings_{"KERNSMITH_PROFILE=", "TMPDIR=" + folder_},
      workers_(count) {
  if (find_program(command_[0]).empty())
    fail<FileError>("the tuner needs the program '{}', which is missing", command_[0]);
  // Compiled candidates reach the worker that times them through the cache.
  if (const CacheInfo cache = cache_info(); !cache.problem.empty() || cache.max_bytes < (64 << 20))
    settings_.insert(settings_.end(), {"KERNSMITH_CACHE_DIR=" + folder_ + "/cache", "KERNSMITH_CACHE_SIZE="});
}

// All at once, since a process with a GPU takes long to end.
Workers::~Workers() {
  for (const Worker& worker : workers_) {
    if (worker.process != nullptr) worker.process->kill();
  }
}

std::string Workers::log_of(std::size_t worker) const { return fmt::format("{}/log{}", folder_, worker); }

void Workers::ask(std::size_t index, const Json& request) {
  Worker& worker = workers_[index];
  if (worker.process == nullptr) {
    worker.process = std::make_unique<Child>(command_, settings_, log_of(index));
    worker.channel.emplace(worker.process->socket());
  }
  worker.channel->send(request);
  worker.is_busy = true;
  worker.is_launching = false;
  worker.since = host_seconds();
}

void Workers::dismiss(std::size_t worker) { workers_[worker] = {}; }

std::optional<Workers::Answer> Workers::answer_of(std::size_t index, bool is_readable) {
  Worker& worker = workers_[index];
  const bool has_ended = is_readable && !worker.channel->receive();
  while (const std::optional<Json> message = worker.channel->take()) {
    worker.since = host_seconds();
    worker.is_launching = true;
    if (!message->contains("outcome")) continue;
    worker.is_busy = false;
    Answer answer{index, (*message)["outcome"], (*message)["message"], *message};
    if (answer.outcome == Trial::Outcome::Crashed) dismiss(index);
    return answer;
  }
  const double limit = worker.is_launching ? launch_timeout : timeout_;
  if (!has_ended && host_seconds() - worker.since < limit) return std::nullopt;
  const std::string end = worker.process->end();
  const std::string doing = worker.is_launching ? "a launch" : "the compiler or the driver";
  dismiss(index);
  if (!has_ended)
    return Answer{index, Trial::Outcome::TimedOut, fmt::format("{} took more than {}", doing, format_seconds(limit))};
  const std::string log = read_file_if_present(log_of(index)).value_or("");
  const std::vector<std::string_view> lines = split(log, "\n");
  return Answer{index, Trial::Outcome::Crashed,
                fmt::format("its process ended with {}{}{}", end, lines.empty() ? "" : ": ",
                            lines.empty() ? "" : lines.back().substr(0, 400))};
}

std::vector<Workers::Answer> Workers::wait(double seconds) {
  std::vector<pollfd> sockets;
  sockets.reserve(workers_.size());
  for (const Worker& worker : workers_) sockets.push_back({worker.is_busy ? worker.process->socket() : -1, POLLIN, 0});
  poll(sockets.data(), sockets.size(), static_cast<int>(1e3 * seconds));
  std::vector<Answer> answers;
  for (std::size_t i = 0; i < workers_.size(); ++i) {
    if (!workers_[i].is_busy) continue;
    if (std::optional<Answer> answer = answer_of(i, sockets[i].revents != 0)) answers.push_back(std::move(*answer));
  }
  return answers;
}

}  // namespace kernsmith::detail
