#pragma once

#include <functional>
#include <unordered_map>

#include "source/declaration.hpp"

namespace kernsmith::source {

/// Which declarations name which. It goes by spelling, so it errs towards too many references.
class References {
 public:
  explicit References(const Declarations& declarations);

  /// The declarations that the one at `index` names.
  const std::vector<std::size_t>& of(std::size_t index) const { return edges_[index]; }

  /// `roots` and all that they name in turn, in the order of the source.
  std::vector<std::size_t> reach(const std::vector<std::size_t>& roots) const;

  /// Sets the flag of each declaration that reaches a flagged one, except along the references that `stops` picks.
  void flag_users(std::vector<bool>& flags,
                  const std::function<bool(std::size_t used, std::size_t user)>& stops = {}) const;

  /// The declarations of `name`.
  const std::vector<std::size_t>& declaring(const std::string& name) const;

 private:
  std::unordered_map<std::string, std::vector<std::size_t>> by_name_;
  std::vector<std::vector<std::size_t>> edges_;
};

/// Removes the declarations whose flag is not set. Namespaces and directives stay.
void keep_only(Declarations& declarations, const std::vector<bool>& kept);

}  // namespace kernsmith::source
