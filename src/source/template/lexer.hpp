#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "source/template/object.hpp"

namespace kernsmith::source::templates {

struct Token {
  enum class Kind { Name, Number, String, Symbol, End };

  Kind kind;
  std::string_view text;
  int line;

  /// Whether this is the given word or symbol.
  bool is(std::string_view spelling) const { return text == spelling; }
};

/// The inside of `{{ }}` or `{% %}`.
struct Tag {
  std::vector<Token> tokens;  ///< The last one is of kind End.
  std::size_t end = 0;        ///< Just past the closing mark.
  bool trims_before = false;
  bool trims_after = false;
};

/// Reads the tag that opens at `at`. What Jinja has no token for becomes a symbol, for the parser to report. Returns
/// nothing, without throwing, where only C can go on: at a `;`, an unmatched bracket, or a bare comma in `{{ }}`.
std::optional<Tag> read_tag(std::string_view text, std::size_t at, int line);

/// The value of a number or string token. Throws Problem.
Object literal_value(const Token& token);

}  // namespace kernsmith::source::templates
