#pragma once

#include <kernsmith/kernel.hpp>

#include "array/node.hpp"

namespace kernsmith::detail {

/// A shortcut past Fusion for short expressions of small arrays that all lie as their contiguous target does, or have
/// one element. Arranging such work would take longer than running it. It remembers the kernels that Fusion gave.
class PackedExpression {
 public:
  struct Known {
    Kernel kernel;
    int items;
  };

  /// Both must outlive it.
  PackedExpression(const Node& root, const View* target);

  /// False if the expression is not of that kind.
  explicit operator bool() const { return is_packed_; }

  /// Null until `remember` has been called for its like.
  const Known* find() const;
  void remember(Known known) const;

  /// Launches with the at most four of `head`, and then the arguments that Fusion would give.
  void launch(const Kernel& kernel, const Geometry& geometry, std::initializer_list<Argument> head) const;

 private:
  static constexpr std::size_t most_nodes = 24;
  static constexpr std::size_t most_head = 4;

  /// All that decides a node's code.
  struct Step {
    const char* function;
    std::array<std::uint8_t, 8> form;

    bool operator==(const Step&) const = default;
  };
  struct Entry;

  /// Its place, counted from 1; 0 if it is not packed.
  std::size_t add(const Node& node);
  std::atomic<const Entry*>& bucket() const;

  const View* target_;
  std::array<const Node*, most_nodes> nodes_;
  std::array<Step, most_nodes> steps_;
  std::size_t count_ = 0;
  bool is_packed_;
};

}  // namespace kernsmith::detail
