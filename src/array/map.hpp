#pragma once

#include "array/node.hpp"

namespace kernsmith::detail {

/// Evaluates `root` in one kernel, into `target`, which has its type and shape; a Scatter has none. What the expression
/// reads of the target must lie exactly as the target does.
void run_map(const Node& root, const View* target, const Device& device);

/// Writes `value`, broadcast and converted, to `target`, whatever of it that reads.
void store(NodePtr value, const View& target);

/// A new array in C order.
View evaluate(const NodePtr& value, const Device& device);

/// How many elements the view starts past a multiple of `period` elements.
inline int misalignment(const View& view, int period) {
  return static_cast<int>(view.offset() / static_cast<std::int64_t>(size_of(view.dtype())) % period);
}

/// How many elements a GPU's thread takes at a time, so that its loads are about `wanted` bytes.
int items_for(std::size_t loaded_bytes, std::size_t wanted, int most);

}  // namespace kernsmith::detail
