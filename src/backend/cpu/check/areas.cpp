#include "backend/cpu/check/areas.hpp"

#include <algorithm>
#include <bit>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::backend::cpu {

void History::refine(std::size_t area_bytes, std::size_t bits) {
  const int shift = std::min(shift_, std::countr_zero(bits));
  const std::size_t pieces = (area_bytes >> shift) + 1;
  auto pages = std::make_unique<Pages>(Planes * pieces * sizeof(Stamp), false);
  if (pages->data() == nullptr) fail<OutOfMemoryError>("the checker has no room to watch {}", format_bytes(area_bytes));
  auto* stamps = reinterpret_cast<Stamp*>(pages->data());
  for (int plane = 0; pages_ != nullptr && plane < (has_updates ? Planes : Updater); ++plane) {
    for (std::size_t piece = 0; piece < pieces; ++piece) {
      if (const Stamp& old = at(plane, piece >> (shift_ - shift)); old.block != 0) stamps[plane * pieces + piece] = old;
    }
  }
  shift_ = shift;
  pieces_ = pieces;
  pages_ = std::move(pages);
}

std::string Area::describe(std::uint64_t address, std::size_t bytes, bool with_size) const {
  const auto distance = [&](const Named& each) {
    return address < each.begin ? each.begin - address : address < each.end ? 0 : address - each.end + 1;
  };
  const Named& nearest = *std::min_element(names.begin(), names.end(),
                                           [&](const Named& a, const Named& b) { return distance(a) < distance(b); });
  const auto size = static_cast<std::int64_t>(nearest.element_size != 0 ? nearest.element_size : bytes);
  const auto index_of = [&](std::uint64_t at) {
    const auto offset = static_cast<std::int64_t>(at - nearest.begin);
    return offset / size - (offset % size < 0);
  };
  const std::int64_t first = index_of(address);
  const std::int64_t last = index_of(address + bytes - 1);
  const std::string name = !nearest.name.empty() ? fmt::format("{}'{}'", is_shared ? "the shared " : "", nearest.name)
                           : is_shared           ? "the dynamic shared memory"
                                                 : "an array that it reaches through a stored address";
  return fmt::format("{} of {}{}",
                     first == last ? fmt::format("element {}", first) : fmt::format("elements {} to {}", first, last),
                     name, with_size ? fmt::format(", which has {}", index_of(nearest.end)) : "");
}

Area& Areas::add(Area area) {
  Area& added = areas_.emplace_back(std::move(area));
  const std::pair entry(added.range_end, &added);
  by_end_.insert(std::upper_bound(by_end_.begin(), by_end_.end(), entry), entry);
  return added;
}

Area& Areas::add(FencedMemory& memory, std::size_t bytes, Named name, bool is_shared) {
  memory.forget_openings();
  name.begin = memory.begin();
  name.end = name.begin + bytes;
  return add({memory.range_begin(), memory.range_end(), name.begin, name.end, {name}, &memory, is_shared});
}

Area* Areas::find(std::uint64_t address) const {
  const auto next =
      std::partition_point(by_end_.begin(), by_end_.end(), [&](const auto& entry) { return entry.first <= address; });
  return next != by_end_.end() && next->second->range_begin <= address ? next->second : nullptr;
}

}  // namespace kernsmith::backend::cpu
