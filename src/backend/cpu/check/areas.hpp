#pragma once

#include <list>
#include <memory>
#include <string>
#include <vector>

#include "backend/cpu/check/fenced_memory.hpp"
#include "backend/cpu/check/ordering.hpp"
#include "backend/cpu/pages.hpp"

namespace kernsmith::backend::cpu {

/// An array or a variable, as a finding names it.
struct Named {
  std::string name;  ///< Empty if it has none.
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::size_t element_size = 0;  ///< 0 if that of the access must do.
};

/// The last accesses to each piece of an area. Pieces are as large as all accesses so far allow.
class History {
 public:
  /// The planes lie apart, so that those that a kernel never needs take no memory.
  enum Plane { Writer, Reader, OtherReader, Updater, OtherUpdater, Planes };

  /// Makes the pieces small enough for an access, and returns log2 of their size. Throws OutOfMemoryError.
  int fit(std::size_t area_bytes, std::size_t offset, std::size_t bytes) {
    if (pages_ == nullptr || (offset | bytes) % (std::size_t{1} << shift_) != 0) refine(area_bytes, offset | bytes);
    return shift_;
  }
  Stamp& at(int plane, std::size_t piece) { return reinterpret_cast<Stamp*>(pages_->data())[plane * pieces_ + piece]; }

  bool has_updates = false;

 private:
  void refine(std::size_t area_bytes, std::size_t bits);

  int shift_ = 4;
  std::size_t pieces_ = 0;
  std::unique_ptr<Pages> pages_;
};

/// Memory that a kernel may use, from `begin` up to `end`. Any access within its range is meant for it.
struct Area {
  std::uint64_t range_begin, range_end;
  std::uint64_t begin, end;
  std::vector<Named> names;
  FencedMemory* memory = nullptr;
  bool is_shared = false;
  bool may_be_written = true;
  History history = {};

  /// Such as "element 7 of 'x'", and with `with_size`, ", which has 5".
  std::string describe(std::uint64_t address, std::size_t bytes, bool with_size) const;
};

/// The areas of one launch.
class Areas {
 public:
  Area& add(Area area);
  Area& add(FencedMemory& memory, std::size_t bytes, Named name, bool is_shared);

  /// Null for memory that is not watched, such as a thread's own.
  Area* find(std::uint64_t address) const;

 private:
  std::list<Area> areas_;
  std::vector<std::pair<std::uint64_t, Area*>> by_end_;
};

}  // namespace kernsmith::backend::cpu
