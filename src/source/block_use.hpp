#pragma once

#include <map>
#include <optional>

#include "source/declaration.hpp"
#include "source/translation.hpp"

namespace kernsmith::source {

/// Follows how a kernel reads its place in the grid, to tell which blocks may run it. It goes by spelling: it counts
/// the words of each expression, and carries those that make no whole index through variables and returned values.
class BlockUse {
 public:
  explicit BlockUse(Language language) : is_cuda_(language == Language::Cuda) {}

  /// Reads the declarations that the kernel reaches, in order, without the tokens that `is_skipped` marks.
  void read(const Declaration& declaration, const std::vector<bool>& is_skipped);

  /// Sets the rule, its reason and the blocks' shape. `cooperation` is a word by which threads work together, if any.
  void choose_rule(const std::string& cooperation, KernelInfo& kernel);

 private:
  enum Word { Thread, Block, BlockSize, GridSize, Global, GlobalSize, Words };
  using Counts = std::array<int, Words>;

  using Place = std::array<Counts, 3>;

  struct Axis {
    Counts all{};
    bool has_global_index = false;
    /// A word in an expression that is no such index, and so tells blocks apart.
    std::optional<Word> stray;
  };

  /// What a variable or a function holds of an index that is not yet whole.
  struct Piece {
    Place place{};
    /// Whether it may have left by a way that is not followed, as through a reference.
    bool is_lost = false;
  };
  using Pieces = std::map<std::string, Piece, std::less<>>;

  /// The expression that is being read.
  struct Part {
    Place place{};
    bool compares = false;
    int depth = 0;  ///< Of parentheses.
    Piece* target = nullptr;
    int target_depth = 0;
    bool declares_target = false;
    bool reads_target = false;
  };

  std::optional<Word> word_of(const Token& token) const;
  std::string spelled(Word word, int axis) const;
  void note(const Tokens& tokens, std::size_t i, Word word);
  Place take(const Tokens& tokens, std::size_t i);
  void assign(const Tokens& tokens, std::size_t i);
  Place leftovers();
  void close_part();
  void note_strays(const Place& place);
  void forget(Pieces& pieces);
  bool uses(Word word) const;
  std::string dependence_along(int axis) const;

  bool is_cuda_;
  std::array<Axis, 3> axes_;
  Pieces variables_, functions_;
  Part part_;
  bool has_offset_ = false;
};

}  // namespace kernsmith::source
