#pragma once

#include "source/blocks/sampled_value.hpp"
#include "source/declaration.hpp"
#include "source/translation.hpp"

namespace kernsmith::source {

/// Tells from how a kernel reads its place in the grid which blocks may run it.
class BlockUse {
 public:
  explicit BlockUse(Language language) : language_(language) {}

  /// Reads the declarations that the kernel reaches, in order, and keeps their addresses. `is_total` marks the tokens
  /// that ask for the number of threads in a way that holds even if the block does not divide it.
  void read(const Declaration& declaration, const std::vector<bool>& is_total);

  /// Sets the rule, its reason and the blocks' shape. `cooperation` is a word by which threads work together, if any.
  void choose_rule(const std::string& cooperation, KernelInfo& kernel) const;

 private:
  bool uses(PlaceWord word, int axis) const { return is_used_.at(axis).at(static_cast<int>(word)); }
  bool uses(PlaceWord word) const { return uses(word, 0) || uses(word, 1) || uses(word, 2); }
  std::string dependence(const std::array<bool, 3>& is_flat) const;

  Language language_;
  std::vector<const Declaration*> declarations_;
  std::array<std::array<bool, 6>, 3> is_used_{};
};

}  // namespace kernsmith::source
