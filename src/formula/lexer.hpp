#pragma once

#include <string_view>
#include <vector>

namespace kernsmith::formula {

struct Token {
  enum Kind { Number, Name, Symbol, End };

  Kind kind;
  std::string_view text;  ///< A line end outside brackets is ";".
  std::size_t offset;
};

/// The last token is an End. Throws ArgumentError.
std::vector<Token> tokenize(std::string_view text);

}  // namespace kernsmith::formula
