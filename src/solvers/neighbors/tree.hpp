#pragma once

#include <kernsmith/solvers/neighbors/index.hpp>
#include <mutex>

#include "solvers/neighbors/rules.hpp"

namespace kernsmith::neighbors::detail {

/// The arrays of kernels/tree.h.
struct Tree {
  struct Level {
    int from;   ///< The first node of the level below, or -1 for the leaves.
    int below;  ///< How many children there are.
    int to;     ///< Its own first node.
    int nodes;
  };

  /// With room for that many.
  Tree(const Rules& given_rules, std::int64_t particles);

  /// Fills it from contiguous arrays of its type. Throws ArgumentError for a bad particle.
  void build(const Array& points, const std::optional<Array>& h, bool reorders);

  /// A plan that is being recorded will throw once these arrays have been retired.
  void guard_plan() const;
  void retire() const;

  Rules rules;
  int count;
  std::vector<Level> levels;
  Array order;
  Array leaves;
  Array given;
  Array nodes;
  Array notes;  ///< What its kernels tell the host.
  /// It stays set once 32 bits have proved too few for the order.
  bool has_fine_keys = false;
  /// Whether a reach was more than half a period, at the last build outside a plan.
  bool reaches_round = false;
};

struct IndexState {
  explicit IndexState(Tree empty) : rules(empty.rules), tree(std::move(empty)) {}

  const Rules rules;
  std::mutex mutex;
  Tree tree;
  std::optional<Array> h;
  std::string failure;  ///< Of the last update.
};

/// The index's tree. Throws ArgumentError if its last update failed.
Tree tree_of(const Index& index);

}  // namespace kernsmith::neighbors::detail
