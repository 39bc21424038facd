#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Mathematical formulas, in Python's syntax and with `^` as a second spelling of the power.
namespace kernsmith::formula {

struct Expression {
  enum class Kind {
    Number,      ///< `text` is its digits, with a "j" at the end if it is imaginary.
    Name,        ///< `text`
    Operator,    ///< `text` is NumPy's name for it, such as "add", "negative" or "matmul".
    Call,        ///< `text` is the function. Keywords come last.
    Keyword,     ///< `text=operand` in a call.
    List,        ///< In round or square brackets.
    Subscript,   ///< The array, and then an operand for each entry.
    Slice,       ///< Start, stop and step; the name "None" stands for one that is left out.
    Ellipsis,    ///< `...` in a subscript.
    Assignment,  ///< A name or subscript, and its value. `text` is empty, or the operator of a form such as `+=`.
  };

  Kind kind = Kind::Name;
  std::string text = {};
  std::vector<Expression> operands = {};
  std::size_t offset = 0;  ///< Into the formula.
  int height = 1;
};

constexpr int max_nesting = 100;
constexpr int max_height = 2000;

/// The statements of `text`, which semicolons or line ends divide. Throws ArgumentError with the place of the mistake.
std::vector<Expression> parse(std::string_view text);

/// `message`, and the part of `text` around `offset` with a mark under it.
std::string point_at(std::string_view text, std::size_t offset, std::string_view message);

}  // namespace kernsmith::formula
