#include "backend/cpu/check/notes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "source/dialect/dialects.hpp"

namespace kernsmith::backend::cpu {
namespace {

constexpr std::size_t most_findings = 100;

using Index = std::array<std::uint32_t, 3>;

Index unravel(std::uint32_t number, const Index& sides) {
  return {number % sides[0], number / sides[0] % sides[1], number / sides[0] / sides[1]};
}

std::string spell(const Index& index, const Index& sides) {
  if (sides[2] > 1) return fmt::format("({}, {}, {})", index[0], index[1], index[2]);
  return sides[1] > 1 ? fmt::format("({}, {})", index[0], index[1]) : std::to_string(index[0]);
}

Finding::Kind kind_of(Notes::Topic topic) {
  switch (topic) {
    case Notes::StrayAccess:
    case Notes::BadIndex: return Finding::Kind::OutOfBounds;
    case Notes::Barrier: return Finding::Kind::Barrier;
    case Notes::Fault: return Finding::Kind::Fault;
    case Notes::Misaligned: return Finding::Kind::Misaligned;
    default: return Finding::Kind::Race;
  }
}

}  // namespace

Finding Notes::finding_of(const Note& note, const SourceLine& here, const SourceLine& there) const {
  const auto name = [&](const Stamp& stamp, bool with_block) {
    return "thread " + spell(unravel(stamp.thread, shape_.block), shape_.block) +
           (with_block ? " of block " + spell(unravel(stamp.block - 1, shape_.grid), shape_.grid) : "");
  };
  std::string text = note.text;
  for (const std::string_view ours : {source::renaming_prefix, std::string_view("ks_device::")})
    text = replace_all(text, ours, "");
  if (note.topic == Barrier && here == there) text = replace_all(text, "<there>", "the same line, through other calls");
  if (note.other.block != 0) {
    text = replace_all(text, "<other>", name(note.other, note.other.block != note.who.block));
    text = replace_all(
        text, "<there>",
        there.file == here.file ? fmt::format("line {}", there.line) : fmt::format("{}:{}", there.file, there.line));
  }
  return {kind_of(note.topic),
          here.file,
          here.line,
          unravel(note.who.thread, shape_.block),
          unravel(note.who.block - 1, shape_.grid),
          note.count,
          name(note.who, true) + " " + text};
}

std::vector<Finding> Notes::findings(const Sites& sites) const {
  std::vector<Note> notes = notes_;
  std::erase_if(notes, [&](const Note& note) {
    return (note.topic == ReadBesideAtomic && excused_.contains(note.who.site)) ||
           (note.topic == AtomicBesideRead && excused_.contains(note.other.site));
  });
  if (notes.empty()) return {};
  std::vector<std::uint32_t> wanted;
  for (const Note& note : notes) wanted.insert(wanted.end(), {note.who.site, note.other.site});
  const std::vector<SourceLine> lines = sites.lines_of(wanted);
  std::set<SourceLine> with_stray_access;
  for (std::size_t i = 0; i < notes.size(); ++i) {
    if (notes[i].topic == StrayAccess) with_stray_access.insert(lines[2 * i]);
  }
  std::vector<Finding> all;
  std::map<std::tuple<Finding::Kind, SourceLine, SourceLine, const void*>, std::size_t> known;
  for (std::size_t i = 0; i < notes.size() && all.size() < most_findings; ++i) {
    const SourceLine& here = lines[2 * i];
    const SourceLine& there = lines[2 * i + 1];
    // The access itself says more, such as the array's name.
    if (notes[i].topic == BadIndex && with_stray_access.contains(here)) continue;
    const auto [entry, is_new] = known.try_emplace(
        {kind_of(notes[i].topic), std::min(here, there), std::max(here, there), notes[i].subject}, all.size());
    if (is_new) all.push_back(finding_of(notes[i], here, there));
    if (!is_new) all[entry->second].count += notes[i].count;
  }
  return all;
}

}  // namespace kernsmith::backend::cpu
