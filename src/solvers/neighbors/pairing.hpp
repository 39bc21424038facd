#pragma once

#include <kernsmith/family.hpp>

#include "solvers/neighbors/tree.hpp"

namespace kernsmith::neighbors::detail {

/// A set and the queries that search it. This launches the kernels of kernels/search.cu.j2.
struct Pairing {
  /// Throws ArgumentError if the two do not fit together.
  Pairing(const Index& set, const Queries& asking);

  enum class Use : std::uint8_t { Counts, Lists, Sums };
  /// For a kernel in which a leaf of queries walks together. Throws ArgumentError if neither set has a reach.
  Values walk_values(Use use) const;
  /// For any kernel.
  Values space_values() const;

  /// Adds the arguments of `search_args`. A block takes `leaves` leaves of queries.
  void launch(const FamilyKernel& kernel, std::vector<Argument> arguments, int leaves,
              std::string_view label = {}) const;
  /// That number for the kernels that have the `walk_values`.
  int leaves_in_block() const;

  Tree sources;
  Tree queries;
};

}  // namespace kernsmith::neighbors::detail
