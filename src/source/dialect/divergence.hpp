#pragma once

#include <kernsmith/program_options.hpp>

#include "source/references.hpp"
#include "source/statement.hpp"

namespace kernsmith::source {

/// The functions that one function calls, built-ins included.
struct Callees {
  Names waiting;  ///< Those with a barrier in them.
  Names varying;  ///< Those whose result may differ between threads.
  Names memory;   ///< Not functions: the variables at file scope that it uses.
};

/// Which declarations wait or vary, themselves or in what they use.
class CallGraph {
 public:
  CallGraph() = default;
  CallGraph(const Declarations& declarations, const References& references, Language language);

  /// Of the function at `index`.
  Callees callees(const Declarations& declarations, const References& references, std::size_t index) const;

 private:
  Names barriers_;
  std::vector<bool> waits_, varies_;
};

/// Whether `range` has one of `names`, other than as a member.
bool mentions(const Tokens& tokens, Range range, const Names& names);

/// The variables that `range` assigns to, steps or takes the address of.
Names written_names(const Tokens& tokens, Range range);

/// Where the threads of a block part ways in one function.
class Divergence {
 public:
  enum Standard {
    Possible,  ///< Whatever cannot be shown to be the same for all threads differs.
    Evident,   ///< A function's parameters, and the result of one with a barrier in it, are taken to be the same.
  };

  Divergence(const Declaration& function, const Callees& callees, Standard standard);

  /// The first return that only some threads take before a barrier, or `nowhere`.
  std::size_t early_return() const { return early_return_; }
  /// The first statement with a barrier that only some threads reach, or `nowhere`.
  std::size_t skipped_barrier() const { return skipped_barrier_; }

  bool varies(Range range) const;
  bool waits(Range range) const { return mentions(tokens_, range, waiting_); }
  bool reads_memory(Range range) const { return mentions(tokens_, range, memory_); }

 private:
  void trace_expression(Range range, bool divergent);
  void trace_simple(Range range, bool divergent, bool in_waiting_loop);
  void trace(const Statement& statement, bool divergent, bool in_waiting_loop);

  const Tokens& tokens_;
  std::size_t body_end_;
  Standard standard_;
  Names waiting_;
  Names varying_;
  Names memory_;  ///< Shared and global memory, which gives every thread the same value at the same place.
  std::size_t early_return_ = nowhere;
  std::size_t skipped_barrier_ = nowhere;
};

}  // namespace kernsmith::source
