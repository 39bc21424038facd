#include "term.hpp"

#include <algorithm>

#include "base/errors.hpp"

namespace kernsmith::cli {
namespace {

// The numbers of a formula are bool, int64, uint64, float64 or complex128.
template <class T>
T read(const Argument& number) {
  T value{};
  std::memcpy(&value, number.data(), std::min(sizeof value, size_of(number.dtype())));
  return value;
}

std::complex<double> as_complex(const Argument& number) {
  if (number.dtype() == DType::UInt64) return static_cast<double>(read<std::uint64_t>(number));
  if (number.dtype() <= DType::Int64) return static_cast<double>(read<std::int64_t>(number));
  return is_complex(number.dtype()) ? read<std::complex<double>>(number) : read<double>(number);
}

[[noreturn]] void refuse(const Term& term, std::string_view expected) {
  if (const auto* name = std::get_if<std::string>(&term.value))
    fail<ArgumentError>("'{0}' has no value; give it as {0}=FILE or {0}=NUMBER", *name);
  const char* got = term.is_none()             ? "None"
                    : term.value.index() == 2  ? "a list"
                    : term.number() == nullptr ? "an array"
                                               : "another kind of number";
  fail<ArgumentError>("expected {}, and got {}", expected, got);
}

__extension__ using Wide = __int128;

Wide as_whole(const Argument& number) {
  return number.dtype() == DType::UInt64 ? Wide{read<std::uint64_t>(number)} : read<std::int64_t>(number);
}

// Python's integers are exact. Those here are too, or are refused.
std::optional<Operand> with_integers(std::string_view function, Wide a, Wide b) {
  Wide result = 0;
  bool overflows = false;
  if (function == "add" || function == "subtract") {
    result = function == "add" ? a + b : a - b;
  } else if (function == "multiply") {
    overflows = __builtin_mul_overflow(a, b, &result);
  } else if ((function == "pow" || function == "left_shift") && b >= 0) {
    result = function == "pow" ? 1 : a;
    for (Wide left = b > 128 ? 128 + b % 2 : b; left > 0; --left)
      overflows |= __builtin_mul_overflow(result, function == "pow" ? a : 2, &result);
  } else if (function == "right_shift" && b >= 0) {
    result = a >> std::min<Wide>(b, 127);
  } else if ((function == "floor_divide" || function == "remainder") && b != 0) {
    const Wide rest = (a % b + b) % b;
    result = function == "remainder" ? rest : (a - rest) / b;
  } else if (function.starts_with("bitwise_")) {
    result = function == "bitwise_and" ? a & b : function == "bitwise_or" ? a | b : a ^ b;
  } else {
    return std::nullopt;
  }
  if (overflows || result < INT64_MIN || result > UINT64_MAX)
    fail<ArgumentError>("this integer has more than 64 bits; for a float, write one of its numbers with a point");
  return result > INT64_MAX ? Operand(static_cast<std::uint64_t>(result)) : static_cast<std::int64_t>(result);
}

// Spares the commonest arithmetic a kernel.
std::optional<Operand> on_the_host(std::string_view function, const Argument& a, const Argument& b) {
  const bool is_logic = a.dtype() == DType::Bool && b.dtype() == DType::Bool && function.starts_with("bitwise_");
  if (a.dtype() <= DType::UInt64 && b.dtype() <= DType::UInt64 && !is_logic) {
    if (std::optional<Operand> exact = with_integers(function, as_whole(a), as_whole(b))) return exact;
  }
  const auto work_out = [&](auto x, auto y) -> std::optional<Operand> {
    if (function == "add" || function == "subtract") return function == "add" ? x + y : x - y;
    if (function == "multiply" || function == "divide") return function == "divide" ? x / y : x * y;
    return function == "pow" ? std::optional<Operand>(std::pow(x, y)) : std::nullopt;
  };
  if (is_complex(a.dtype()) || is_complex(b.dtype())) return work_out(as_complex(a), as_complex(b));
  return work_out(as_complex(a).real(), as_complex(b).real());
}

Operand number_in(const Array& array) {
  const DType type = array.dtype();
  if (type == DType::Bool) return array.item<bool>();
  if (type == DType::UInt64) return array.item<std::uint64_t>();
  if (is_integer(type)) return array.item<std::int64_t>();
  return is_complex(type) ? Operand(array.item<std::complex<double>>()) : array.item<double>();
}

}  // namespace

const Argument* Term::number() const {
  const auto* held = std::get_if<Operand>(&value);
  return held != nullptr ? held->number() : nullptr;
}

Operand Term::operand() const {
  if (value.index() != 1) refuse(*this, "an array or a number");
  return std::get<Operand>(value);
}

Array Term::array(const Device& device) const {
  if (const auto* items = std::get_if<List>(&value)) {
    std::vector<Array> arrays;
    for (const Term& item : *items) arrays.push_back(item.array(device));
    return arrays.empty() ? empty({0}, DType::Int64, device) : stack(arrays);
  }
  return number() != nullptr ? full({}, *number(), number()->dtype(), device) : *operand().array();
}

std::int64_t Term::integer() const {
  if (number() == nullptr || number()->dtype() > DType::Int64) refuse(*this, "an integer");
  return read<std::int64_t>(*number());
}

double Term::real() const {
  if (number() == nullptr || is_complex(number()->dtype())) refuse(*this, "a real number");
  return as_complex(*number()).real();
}

const std::string& Term::word() const {
  if (value.index() != 3) refuse(*this, "the name of an option");
  return std::get<std::string>(value);
}

Shape Term::integers() const {
  const auto* items = std::get_if<List>(&value);
  if (items == nullptr) return {integer()};
  Shape shape;
  for (const Term& item : *items) shape.push_back(item.integer());
  return shape;
}

Operand apply_elementwise(std::string_view function, std::vector<Operand> operands, const Device& device) {
  const bool has_array =
      std::any_of(operands.begin(), operands.end(), [](const Operand& each) { return each.array() != nullptr; });
  if (has_array || operands.empty()) return apply_function(function, operands);
  const Argument first = *operands[0].number();
  if (function == "negative" && operands.size() == 1) return *on_the_host("multiply", first, std::int64_t{-1});
  if (const auto result = operands.size() == 2 ? on_the_host(function, first, *operands[1].number()) : std::nullopt)
    return *result;
  operands[0] = full({}, first, first.dtype(), device);
  return number_in(apply_function(function, operands));
}

}  // namespace kernsmith::cli
