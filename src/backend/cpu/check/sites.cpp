#include "backend/cpu/check/sites.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

namespace kernsmith::backend::cpu {
namespace {

// Nothing for a line of kernsmith's, or of the system's headers.
std::optional<SourceLine> parse_line(std::string_view text) {
  text = text.substr(0, text.find(" (discriminator "));
  for (const std::string_view folder : {"/proc/self/cwd/", "./"}) {
    while (text.starts_with(folder)) text.remove_prefix(folder.size());
  }
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || text.starts_with("<kernsmith>") ||
      text.find("/include/c++/") != std::string_view::npos)
    return std::nullopt;
  const auto line = static_cast<int>(std::strtol(std::string(text.substr(colon + 1)).c_str(), nullptr, 10));
  return line > 0 ? std::optional(SourceLine{std::string(text.substr(0, colon)), line}) : std::nullopt;
}

std::map<std::uint64_t, SourceLine> look_up(const std::string& image, const std::vector<std::uint64_t>& offsets) {
  const std::string tool = find_program("addr2line");
  if (tool.empty()) {
    warn("findings have no lines without addr2line; install binutils");
    return {};
  }
  const TemporaryFolder folder;
  write_scratch_file(folder.path() + "/kernel.so", image);
  std::vector<std::string> command{tool, "--addresses", "--inlines", "--exe=" + folder.path() + "/kernel.so"};
  for (const std::uint64_t offset : offsets) command.push_back(fmt::format("{:#x}", offset));
  const std::string output = run_process(command, folder.path()).output;
  std::map<std::uint64_t, SourceLine> lines;
  std::uint64_t offset = 0;
  for (const std::string_view text : split(output, "\n")) {
    if (text.find(':') == std::string_view::npos) offset = std::strtoull(std::string(text).c_str(), nullptr, 16);
    if (const std::optional<SourceLine> line = parse_line(text)) lines.emplace(offset, *line);
  }
  return lines;
}

}  // namespace

std::uint32_t Sites::add(std::size_t slot, std::uint32_t caller, std::uint64_t code) {
  const auto added = static_cast<std::uint32_t>(entries_.size());
  entries_.push_back({code, caller});
  slots_[slot] = added;
  if (4 * entries_.size() < slots_.size()) return added;
  slots_.assign(2 * slots_.size(), 0);
  for (std::uint32_t site = 1; site <= added; ++site) {
    slot = slot_of(entries_[site].caller, entries_[site].code);
    while (slots_[slot] != 0) slot = (slot + 1) % slots_.size();
    slots_[slot] = site;
  }
  return added;
}

std::vector<SourceLine> Sites::lines_of(const std::vector<std::uint32_t>& sites) const {
  const auto offset_of = [&](std::uint32_t site) { return entries_[site].code - 1 - base_; };
  std::vector<std::uint64_t> offsets{0};
  for (std::uint32_t site : sites) {
    for (; site != 0; site = caller_of(site)) offsets.push_back(offset_of(site));
  }
  std::sort(offsets.begin(), offsets.end());
  offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
  const std::map<std::uint64_t, SourceLine> known = look_up(image_, offsets);
  std::vector<SourceLine> lines;
  for (std::uint32_t site : sites) {
    while (site != 0 && !known.contains(offset_of(site))) site = caller_of(site);
    lines.push_back(site != 0 ? known.at(offset_of(site)) : SourceLine{"<unknown>"});
  }
  return lines;
}

}  // namespace kernsmith::backend::cpu
