#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace kernsmith::formula {

/// All values are reals. A truth is 1 or 0, and whatever is not 0 counts as true.
enum class Op : std::uint8_t {
  // clang-format off
  Constant, Variable,
  Add, Subtract, Multiply, Divide, Negative, Pow, Sqrt, Abs, Min, Max, Select,
  Exp, Exp2, Expm1, Exprel, OverExprel, Log, Log1p, Gamma,
  Sin, Cos, Tan, Asin, Acos, Atan, Atan2, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh,
  Floor, Ceil, Trunc, Less, LessEqual, Equal, And, Or, Not,
  // clang-format on
};

struct Operation {
  std::string_view name;  ///< As a call in a formula; empty if there is none.
  int arity;
  std::string_view code;  ///< In C, with {0}, {1} and {2} for the operands. It may need formula/functions.h.
  double (*apply)(double, double, double);
};

const Operation& operation_of(Op op);
std::optional<Op> operation_named(std::string_view name);

/// Whether its value moves in jumps, and is constant between them.
inline bool is_stepwise(Op op) { return op >= Op::Floor; }

}  // namespace kernsmith::formula
