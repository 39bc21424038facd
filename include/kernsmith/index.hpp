#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <vector>

namespace kernsmith {

/// Python's `start:stop:step`. `Slice{}` is the whole axis.
struct Slice {
  std::optional<std::int64_t> start = {};
  std::optional<std::int64_t> stop = {};
  std::int64_t step = 1;
};

/// In an index, adds an axis of extent 1.
inline constexpr struct NewAxis {
} newaxis;

/// In an index, stands for all the axes that the rest leaves over.
inline constexpr struct Ellipsis {
} ellipsis;

/// One axis, a list of them, or by default all. A negative number counts from the last.
class Axes {
 public:
  Axes() = default;
  Axes(int axis) : list_(std::vector{axis}) {}
  /// So that `max(x, 0.0f)` and `sum(x, true)` do not pass for an axis. The elementwise one is `maximum`.
  template <class T>
    requires(std::floating_point<T> || std::same_as<T, bool>)
  Axes(T) = delete;
  Axes(std::initializer_list<int> axes) : list_(axes) {}
  Axes(std::vector<int> axes) : list_(std::move(axes)) {}

  /// Unset for all.
  const std::optional<std::vector<int>>& list() const { return list_; }

 private:
  std::optional<std::vector<int>> list_;
};

}  // namespace kernsmith
