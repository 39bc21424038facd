#include <sstream>

#include "base/files.hpp"
#include "base/process.hpp"
#include "measure.hpp"

namespace bench {

std::map<std::string, PeerTimes> time_peers() {
  const std::string python = ks::find_program("python3");
  const ks::TemporaryFolder folder;
  const ks::ProcessResult result =
      python.empty() ? ks::ProcessResult() : ks::run_process({python, KERNSMITH_BENCH "/peers.py"}, folder.path());
  if (!result.succeeded)
    fmt::print("the peers did not run to the end: {}\n",
               result.output.substr(result.output.size() - std::min<std::size_t>(result.output.size(), 300)));
  std::map<std::string, PeerTimes> times;
  std::istringstream lines(result.output);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string marker;
    std::string name;
    PeerTimes row{};
    if (words >> marker >> row[0] >> row[1] >> std::ws && marker == "ms" && std::getline(words, name))
      times[name] = row;
  }
  return times;
}

std::string peer_columns(const std::map<std::string, PeerTimes>& peers, const std::string& name) {
  const auto found = peers.find(name);
  return found == peers.end() ? "" : fmt::format("{:9.3f}{:9.3f}", found->second[0], found->second[1]);
}

}  // namespace bench
