#include "backend/cpu/check/races.hpp"

#include <fmt/core.h>

#include <cstring>
#include <utility>

namespace kernsmith::backend::cpu {

void Races::watch(Area& area, std::uint64_t address, std::size_t bytes, ks_access how, std::uint32_t site) {
  // In global memory, volatile is how older code passes flags. In shared memory it stands for a warp's lock step.
  const bool is_plain = how <= ks_write || (how <= ks_volatile_write && area.is_shared);
  const bool writes = is_write(how);
  if (writes) finish_write();
  if (!is_plain && how != ks_volatile_write) ordering_.acquire();
  if (!area.may_be_written) return;
  const Access access{&area, address, bytes, is_plain ? (writes ? Writes : Reads) : (writes ? Updates : Polls),
                      ordering_.stamp(site)};
  area.history.has_updates |= access.act == Updates;
  const std::size_t offset = address - area.begin;
  const int shift = area.history.fit(area.end - area.begin, offset, bytes);
  for (std::size_t piece = offset >> shift; piece < (offset + bytes) >> shift; ++piece) watch_piece(access, piece);
}

bool Races::conflicts(const Access& access, const Stamp& earlier) const {
  return (!access.area->is_shared || earlier.block == ordering_.block) && !ordering_.is_over(earlier);
}

void Races::watch_piece(const Access& access, std::size_t piece) {
  History& history = access.area->history;
  Stamp& writer = history.at(History::Writer, piece);
  if (conflicts(access, writer)) {
    if (access.act != Writes) {
      report(access, writer, Writes);
    } else if (!overwrite_) {
      overwrite_ = {access, writer};
      const auto* old = reinterpret_cast<const std::byte*>(access.address);
      old_value_.assign(old, old + access.bytes);
    }
  } else if (access.act == Writes || access.act == Updates) {
    compare(access, piece, History::Reader, Reads);
  }
  if (history.has_updates && (access.act == Reads || access.act == Writes))
    compare(access, piece, History::Updater, Updates);
  if (access.act == Writes) writer = access.stamp;
  if (access.act == Reads) remember(access, piece, History::Reader);
  if (access.act == Updates) remember(access, piece, History::Updater);
}

void Races::compare(const Access& access, std::size_t piece, History::Plane first, Act earlier_act) {
  bool is_reported = false;
  for (const int plane : {+first, first + 1}) {
    const Stamp& earlier = access.area->history.at(plane, piece);
    if (access.act == Updates && ordering_.is_just_before(earlier)) notes_.excuse_read(earlier.site);
    if (conflicts(access, earlier) && !std::exchange(is_reported, true)) report(access, earlier, earlier_act);
  }
}

// Two are enough: whichever thread writes next, one of them is another's.
void Races::remember(const Access& access, std::size_t piece, History::Plane first) const {
  History& history = access.area->history;
  history.at(first + conflicts(access, history.at(first, piece)), piece) = access.stamp;
}

void Races::finish_write() {
  if (!overwrite_) return;
  const auto [access, earlier] = *std::exchange(overwrite_, std::nullopt);
  if (std::memcmp(old_value_.data(), reinterpret_cast<const void*>(access.address), access.bytes) != 0)
    report(access, earlier, Writes);
}

void Races::report(const Access& access, const Stamp& earlier, Act earlier_act) {
  const Notes::Topic topic = access.act == Reads && earlier_act == Updates   ? Notes::ReadBesideAtomic
                             : access.act == Updates && earlier_act == Reads ? Notes::AtomicBesideRead
                                                                             : Notes::Race;
  notes_.add(topic, access.stamp, earlier, access.area, [&] {
    constexpr std::array<std::string_view, 4> verbs{"reads", "writes", "atomically changes", "reads"};
    const bool both_write = access.act == Writes && earlier_act == Writes;
    return fmt::format(
        "{} {}, which <other> {}{} at <there>; {}", verbs[access.act],
        access.area->describe(access.address, access.bytes, false), verbs[earlier_act],
        both_write ? " with another value" : "",
        earlier.block == access.stamp.block ? "no barrier lies between the two" : "blocks run in any order");
  });
}

}  // namespace kernsmith::backend::cpu
