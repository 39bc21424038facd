#pragma once

#include <map>

#include "solvers/neighbors/pairs/words.hpp"

/// How a pair sum's code uses an array, whose name is the word `at`.
namespace kernsmith::neighbors::detail {

/// Whether what stands from `begin` up to `end`, or a member of it, is assigned to.
bool is_changed(const Words& words, std::size_t begin, std::size_t end);

/// 'i' for x[i] or its address, 'j' for x[j] or its address, and 0 for any other use.
char particle_index(const Words& words, std::size_t at);
/// The same, but 0 for an address and in a macro.
char plain_index(const Words& words, std::size_t at);

bool is_atomic_target(const Words& words, std::size_t at);
bool index_has_j(const Words& words, std::size_t at);

/// Finds the uses of a writable array that race with the threads of other particles.
class RaceCheck {
 public:
  /// Takes each variable in the order of the code, to learn which are worked out from i.
  void follow(const Words& words, std::size_t at);
  /// Throws CompileError.
  void check(const Words& words, std::size_t at) const;

 private:
  /// Whose element an index picks. With `Grouped`, as for kind[i] or i / 2, several particles may pick the same.
  enum class Owner : std::uint8_t { Anyone, Grouped, Own };
  Owner owner_of(const Words& words, std::size_t begin, std::size_t end) const;

  std::map<std::string, Owner> owners_{{"i", Owner::Own}};
};

}  // namespace kernsmith::neighbors::detail
