#pragma once

#include <array>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace kernsmith::source::templates {

/// What kind of C text a position lies in.
enum class Context { Code, String, Comment };

/// The C around a position.
struct Surroundings {
  Context context = Context::Code;
  bool in_directive = false;
  std::array<std::string_view, 3> previous;  ///< Tokens of code, the nearest first.
  std::string_view subject;                  ///< The last identifier outside square brackets: `a` in `a[n] =`.
};

/// Walks through text as C sees it. It tolerates anything, since the text is not C until it is rendered.
class CCursor {
 public:
  explicit CCursor(std::string_view text) : text_(text) {}

  std::size_t position() const { return at_; }
  const Surroundings& surroundings() const { return here_; }

  /// Moves on by a token, or less inside strings and comments. Never steps over a `{`, `%` or `$` that is not first.
  void advance();

  /// Moves to `end` over template syntax, which C sees as `token`, or not at all if that is empty.
  void jump(std::size_t end, std::string_view token);

  /// Leaves the identifiers before `end` out of `is_identifier`.
  void ignore_identifiers_until(std::size_t end);

  /// Whether the code has this identifier. Call it once the walk is over.
  bool is_identifier(std::string_view name) const;

 private:
  void advance_in_code();
  void advance_in_quoted();
  void read_identifier();
  void open(Context context, std::size_t length, std::string closer);
  void push(std::string_view token);

  std::string_view text_;
  std::size_t at_ = 0;
  Surroundings here_;
  Surroundings before_directive_;
  std::string closer_;
  int square_depth_ = 0;
  std::size_t ignored_until_ = 0;
  std::vector<std::string_view> identifiers_;
  mutable std::unordered_set<std::string_view> identifier_set_;
};

/// Whether only blanks come before `at` on its line.
bool starts_line(std::string_view text, std::size_t at);

/// The text from the next token on, past white space and comments. In a directive, the end of the line is a token.
std::string_view from_next_token(std::string_view text, std::size_t at, bool in_directive);

}  // namespace kernsmith::source::templates
