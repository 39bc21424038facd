#pragma once

#include <optional>

#include "backend/cpu/check/areas.hpp"
#include "backend/cpu/check/notes.hpp"
#include "backend/cpu/prelude/abi.h"

namespace kernsmith::backend::cpu {

inline bool is_write(ks_access how) { return how == ks_write || how == ks_volatile_write || how == ks_atomic_write; }

/// Finds two accesses to one element that nothing orders, and of which one writes.
class Races {
 public:
  Races(Ordering& ordering, Notes& notes) : ordering_(ordering), notes_(notes) {}

  /// Before an access of the running thread that lies within the area.
  void watch(Area& area, std::uint64_t address, std::size_t bytes, ks_access how, std::uint32_t site);
  /// Before another thread runs.
  void finish_write();

 private:
  enum Act { Reads, Writes, Updates, Polls };

  struct Access {
    Area* area;
    std::uint64_t address;
    std::size_t bytes;
    Act act;
    Stamp stamp;
  };
  /// A write over another thread's, which is harmless if it turns out to store the same value.
  struct Overwrite {
    Access access;
    Stamp earlier;
  };

  bool conflicts(const Access& access, const Stamp& earlier) const;
  void watch_piece(const Access& access, std::size_t piece);
  void compare(const Access& access, std::size_t piece, History::Plane first, Act earlier_act);
  void remember(const Access& access, std::size_t piece, History::Plane first) const;
  void report(const Access& access, const Stamp& earlier, Act earlier_act);

  Ordering& ordering_;
  Notes& notes_;
  std::optional<Overwrite> overwrite_;
  std::vector<std::byte> old_value_;
};

}  // namespace kernsmith::backend::cpu
