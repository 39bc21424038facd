#pragma once

#include <list>

#include "convert.hpp"

namespace kernsmith::python {

inline std::span<PyObject* const> items_of(nb::handle tuple) {
  return {&PyTuple_GET_ITEM(tuple.ptr(), 0), static_cast<std::size_t>(PyTuple_GET_SIZE(tuple.ptr()))};
}

/// A launch's arguments, from objects that outlive them.
class Arguments {
 public:
  explicit Arguments(std::span<PyObject* const> objects);
  explicit Arguments(const nb::tuple& tuple) : Arguments(items_of(tuple)) {}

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

  std::size_t count_;
  std::array<Slot, usual> few_;
  std::vector<Slot> many_;
  Slot* slots_;
  std::vector<std::pair<std::size_t, const Array*>> pending_;
  std::list<std::vector<std::uint64_t>> lanes_;
  bool is_complete_ = true;
};

/// The keywords of a launch. Its label and its queue live as long as the values.
struct LaunchOptions {
  LaunchOptions(std::span<PyObject* const> names, PyObject* const* values);

  Geometry geometry;
  const Queue* queue = nullptr;
};

}  // namespace kernsmith::python
