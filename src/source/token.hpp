#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace kernsmith::source {

/// A token of C or C++. A rewrite may put any text in its place, or none, so that positions stay valid.
struct Token {
  enum Kind : std::uint8_t { Identifier, Number, Literal, Punctuator, Directive };

  std::string text;
  Kind kind = Punctuator;
  bool starts_line = false;
  bool after_space = false;
  bool painted = false;  ///< Names a macro that must not be expanded again.
  int line = 0;
  int column = 0;                     ///< 0 if the token comes from a macro or a rewrite.
  const std::string* file = nullptr;  ///< Owned by the SourceFiles that it was read through.

  bool operator==(std::string_view other) const { return text == other; }
  bool is_identifier() const { return kind == Identifier; }
};

using Tokens = std::vector<Token>;

/// The tokens from `begin` up to, and without, `end`.
struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;

  bool empty() const { return begin >= end; }
  std::size_t size() const { return empty() ? 0 : end - begin; }
};

constexpr std::size_t nowhere = SIZE_MAX;

using Names = std::unordered_set<std::string>;

/// A fixed set of words, for function-local statics. Never destroyed, so it stays usable while the process exits.
class Words {
 public:
  /// `list` is a literal with blanks between the words.
  explicit Words(std::string_view list);
  bool operator()(std::string_view word) const { return words_->contains(word); }
  bool operator()(const Token& token) const { return token.kind != Token::Literal && words_->contains(token.text); }

 private:
  const std::unordered_set<std::string_view>* words_;
};

/// Splits `text`, dropping comments and joining continued lines. Throws CompileError at an unclosed comment.
Tokens tokenize(std::string_view text, const std::string* file = nullptr);

/// Splits the tokens that a rewrite filled with several, and drops the emptied ones.
Tokens retokenize(const Tokens& tokens);

/// The token at `index`, or an empty one outside the list, so that patterns need no bounds checks.
const Token& at(const Tokens& tokens, std::size_t index);

/// Whether the tokens from `index` on are the blank-separated words of `pattern`.
bool matches(const Tokens& tokens, std::size_t index, std::string_view pattern);

/// Of a binary operator, from 1 for || to 10 for *; 0 for any other token.
int precedence(const Token& token);

bool is_opening(const Token& token);

/// The bracket that closes the (, [ or { at `open`. Throws CompileError if there is none.
std::size_t closing(const Tokens& tokens, std::size_t open);

/// The > that closes the < at `open`, or `nowhere` if that cannot be a template's.
std::size_t closing_angle(const Tokens& tokens, std::size_t open);

/// The first `text` in `range` that is outside any brackets, or `nowhere`.
std::size_t find_outside_brackets(const Tokens& tokens, Range range, std::string_view text);

bool contains(const Tokens& tokens, Range range, std::string_view text);

/// The pieces between commas outside brackets, and with `templates` also outside angle brackets.
std::vector<Range> split_at_commas(const Tokens& tokens, Range range, bool templates = false);

/// Empties the tokens of `range`.
void erase(Tokens& tokens, Range range);

/// The tokens on one line, with a blank between each two.
std::string spell(const Tokens& tokens, Range range);

/// "FILE:LINE".
std::string place(const Token& token);

/// Throws a CompileError at the token's place.
[[noreturn]] void reject(const Token& token, std::string_view message);

/// `text` as a C string literal.
std::string quote(std::string_view text);

/// Appends the tokens to `text`, with #line directives that keep each at its user's file and line.
void emit(const Tokens& tokens, std::string& text);

}  // namespace kernsmith::source
