#pragma once

#include <list>

#include "convert.hpp"

namespace kernsmith::python {

/// A launch's arguments, from a tuple that outlives them.
class Arguments {
 public:
  explicit Arguments(nb::handle tuple);

  /// False if one is data of the host's or of another library, or nothing that a kernel takes. _arguments.py turns
  /// those into what this can read.
  bool is_complete() const { return is_complete_; }

  /// Evaluates the pending arrays, so it is called without the interpreter's lock.
  std::span<const Argument> get();

 private:
  static constexpr std::size_t usual = 16;

  struct Slot {
    Slot() {}  // NOLINT(modernize-use-equals-default): clearing all slots would show in a launch's time.
    union {
      Argument argument;
    };
  };

  std::optional<Argument> read_argument(nb::handle object);
  std::optional<Argument> read_lanes(nb::handle sequence);

  nb::handle tuple_;
  std::size_t count_;
  std::array<Slot, usual> few_;
  std::vector<Slot> many_;
  Slot* slots_;
  std::vector<std::pair<std::size_t, const Array*>> pending_;
  std::list<std::vector<std::uint64_t>> lanes_;
  bool is_complete_ = true;
};

/// The keywords of a launch. Its label lives as long as the dict.
struct LaunchOptions {
  explicit LaunchOptions(nb::handle keywords);

  Geometry geometry;
  const Queue* queue = nullptr;
};

}  // namespace kernsmith::python
