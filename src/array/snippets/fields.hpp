#pragma once

#include "array/snippets/snippet.hpp"

namespace kernsmith::detail {

/// What a stencil's statements do with its parameters.
struct Fields {
  struct Field {
    std::size_t parameter;
    bool has_neighbors = false;  ///< It is read away from the point.
  };
  /// How far the constant offsets go along one axis.
  struct Reach {
    std::int64_t below = 0;
    std::int64_t above = 0;
    bool varies = false;  ///< Some offset is not a constant.
  };

  std::vector<Field> fields;
  std::vector<Reach> axes;

  bool has_neighbors() const;
};

/// The statements are piece 0. Throws ArgumentError for what a stencil cannot do.
Fields find_fields(const Snippet& snippet, std::size_t pieces);

}  // namespace kernsmith::detail
