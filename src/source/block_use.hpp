#pragma once

#include <map>
#include <optional>

#include "source/translation.hpp"

namespace kernsmith::source {

/// Follows how a kernel reads its place in the grid, to tell which blocks may run it. It goes by spelling, and follows
/// only plain copies, such as "int t = threadIdx.x;".
class BlockUse {
 public:
  explicit BlockUse(Language language) : is_cuda_(language == Language::Cuda) {}

  /// Reads one declaration that the kernel reaches, without the tokens that `is_skipped` marks.
  void read(const Tokens& tokens, const std::vector<bool>& is_skipped);

  /// Sets the rule, its reason and the blocks' shape. `cooperation` is a word by which threads work together, if any.
  void choose_rule(const std::string& cooperation, KernelInfo& kernel) const;

 private:
  enum Word { Thread, Block, BlockSize, GridSize, Global, GlobalSize, Words };
  using Counts = std::array<int, Words>;

  struct Axis {
    Counts all{};
    /// In the part of a statement that is being read.
    Counts part{};
    bool has_global_index = false;
    /// A word in a part that is no such index, and so tells blocks apart.
    std::optional<Word> stray;
  };

  std::optional<Word> word_of(const Token& token) const;
  std::string spelled(Word word, int axis) const;
  void note(const Tokens& tokens, std::size_t i, Word word);
  void close_part();
  bool uses(Word word) const;
  std::string dependence_along(int axis) const;

  bool is_cuda_;
  std::array<Axis, 3> axes_;
  /// The word and axis of each copy in the declaration that is being read.
  std::map<std::string, std::pair<Word, int>, std::less<>> copies_;
  bool part_compares_ = false;
  bool has_offset_ = false;
};

}  // namespace kernsmith::source
