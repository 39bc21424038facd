#pragma once

#include <string>
#include <vector>

namespace kernsmith::neighbors::detail {

/// A name, a number, a literal or an operator of C.
struct Word {
  std::string text;
  std::size_t begin = 0;
  int line = 1;
  int depth = 0;  ///< How many brackets of any kind are open around it.
  bool is_name = false;
  bool in_directive = false;

  bool operator==(std::string_view other) const { return text == other; }
};

/// A piece of a user's code, without its comments.
class Words {
 public:
  /// `title` is what messages call it. Throws CompileError if a comment or a bracket does not close.
  Words(std::string code, std::string title);

  /// Beyond the ends, an empty word.
  const Word& operator[](std::size_t index) const;
  std::size_t size() const { return words_.size(); }
  const std::string& code() const { return code_; }
  const std::string& title() const { return title_; }

  /// Whether the word names a variable, and not a member.
  bool is_variable(std::size_t index) const;
  /// The bracket that closes the one at `index`.
  std::size_t closing(std::size_t index) const;

  /// Throws a CompileError with the word's line.
  [[noreturn]] void refuse(std::size_t index, const std::string& message) const;

 private:
  std::string code_;
  std::string title_;
  std::vector<Word> words_;
};

bool is_c_name(std::string_view text);

}  // namespace kernsmith::neighbors::detail
