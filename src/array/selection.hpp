#pragma once

#include <kernsmith/shapes.hpp>

#include "array/node.hpp"

namespace kernsmith::detail {

/// The elements that an index picks: a view, and arrays of positions along some of its axes.
struct Selection {
  struct Picked {
    int axis;
    Array positions;
    bool is_valid = false;  ///< Known to lie from 0 up to the extent.
  };

  View view;
  std::vector<Picked> picked = {};
  /// How many of the other axes come before those of the positions in the result.
  int leading = 0;
  /// No element is picked twice.
  bool is_unique = false;
};

/// Applies all but the arrays in `indices`, and turns masks into positions. Throws ArgumentError.
Selection select(const View& view, const std::vector<Index>& indices);

/// Where the selected elements are.
struct Offsets {
  NodePtr from_first;  ///< In elements from the view's first, with the shape of the result.
  NodePtr slot;        ///< The same for the picked axes alone, as if they were contiguous.
  std::int64_t slots = 1;
};

/// Throws ArgumentError for positions that are not integers, or are outside their axis under IndexMode::Raise.
Offsets offsets_of(const Selection& selection, IndexMode mode);

/// `positions` as int64 from 0 up to `extent`.
NodePtr within_axis(const Array& positions, int axis, std::int64_t extent, IndexMode mode);

/// The positions in C order of the elements that are not zero.
Array flat_nonzero(const Array& x);

/// `sum + term * factor` in int64, where `sum` may be null.
NodePtr add_scaled(NodePtr sum, NodePtr term, std::int64_t factor);

}  // namespace kernsmith::detail
