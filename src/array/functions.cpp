#include <algorithm>
#include <kernsmith/math.hpp>
#include <kernsmith/reductions.hpp>
#include <unordered_map>

#include "array/alarm.hpp"
#include "array/cell.hpp"
#include "array/types.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "runtime/numbers.hpp"

namespace kernsmith {
namespace {

using detail::constant;
using detail::kind_of;
using detail::NodePtr;

// How a function takes operands whose common type is of each kind: bool, integer, floating, complex.
//   y  as they are       8  as int8       f  as the smallest floating type that holds them       d  as float64
//   =  gives them back   -  not at all
struct Function {
  enum Result { Same, Truth, Real };

  int operands;
  std::string_view kinds;
  Result result = Same;
  std::string_view for_bools = {};  // The device function, where that of bytes would not give 0 or 1.
};

const std::unordered_map<std::string_view, Function>& functions() {
  static const auto* const table = [] {
    auto* made = new std::unordered_map<std::string_view, Function>;
    const auto add = [&](std::string_view names, Function function) {
      for (const std::string_view name : split(names, " ")) made->emplace(name, function);
    };
    add("negative sign", {1, "-yyy"});
    add("abs", {1, "=yyy", Function::Real});
    add("square reciprocal", {1, "8yyy"});
    add("sqrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh rint",
        {1, "ffyy"});
    add("cbrt erf erfc", {1, "ffy-"});
    add("floor ceil trunc", {1, "==y-"});
    add("isnan isinf isfinite logical_not", {1, "yyyy", Function::Truth});
    add("signbit", {1, "ffy-", Function::Truth});
    add("invert", {1, "yy--", Function::Same, "logical_not"});
    add("conj", {1, "8==y"});
    add("real", {1, "===y", Function::Real});
    add("imag", {1, "yyyy", Function::Real});
    add("angle", {1, "dfyy", Function::Real});
    add("add", {2, "yyyy", Function::Same, "bitwise_or"});
    add("subtract", {2, "-yyy"});
    add("multiply minimum maximum fmin fmax", {2, "yyyy"});
    add("divide", {2, "ddyy"});
    add("floor_divide remainder fmod", {2, "8yy-"});
    add("pow", {2, "8yyy"});
    add("atan2 hypot copysign make_complex", {2, "ffy-"});
    add("equal not_equal less less_equal greater greater_equal", {2, "yyyy", Function::Truth});
    add("logical_and logical_or logical_xor", {2, "yyyy", Function::Truth});
    add("bitwise_and bitwise_or bitwise_xor", {2, "yy--"});
    add("left_shift right_shift", {2, "8y--"});
    add("where clip", {3, "yyyy"});
    return made;
  }();
  return *table;
}

Device device_of(std::string_view function, std::span<const Operand> operands) {
  std::optional<Device> device;
  for (const Operand& operand : operands) {
    if (operand.array() == nullptr) continue;
    if (!device) device = operand.array()->device();
    detail::check_same_device(function, *device, operand.array()->device());
  }
  if (!device) fail<ArgumentError>("{}: at least one operand must be an array", function);
  return *device;
}

NodePtr as_node(const Operand& operand, DType type) {
  if (operand.number() != nullptr) return constant(*operand.number(), type);
  return detail::cast(detail::operand_of(*operand.array()), type);
}

double value_of(const Argument& number) { return detail::widen_number(number.dtype(), number.data()).real(); }

// -1 or 1 for a whole number that lies below or above the range of the integer `type`; else 0.
int side_of_range(const Operand& operand, DType type) {
  std::uint64_t converted = 0;
  const Argument* number = operand.number();
  if (number == nullptr || !is_integer(type) ||
      detail::convert_number(number->dtype(), number->data(), type, &converted))
    return 0;
  return value_of(*number) < 0 ? -1 : 1;
}

// Integers compare by value, also where no integer type holds both. Null if the usual way is right.
NodePtr compare_exactly(std::string_view name, std::span<const Operand> operands, DType type) {
  const auto outcome = [&](int order) {
    const bool holds = name == "not_equal" || name.starts_with(order < 0 ? "less" : "greater");
    return constant(holds, DType::Bool);
  };
  if (const int order = side_of_range(operands[0], type) - side_of_range(operands[1], type); order != 0)
    return detail::broadcast(outcome(order), operands[operands[0].array() != nullptr ? 0 : 1].array()->shape());
  const auto is_whole = [](const Operand& operand) { return operand.array() && is_integer(operand.array()->dtype()); };
  if (type != DType::Float64 || !is_whole(operands[0]) || !is_whole(operands[1])) return nullptr;
  const int with_sign = is_signed_integer(operands[0].array()->dtype()) ? 0 : 1;
  const NodePtr negative = detail::call("less", DType::Int64, DType::Bool,
                                        {as_node(operands[with_sign], DType::Int64), constant(0, DType::Int64)});
  const NodePtr plain = detail::call(name, DType::UInt64, DType::Bool,
                                     {as_node(operands[0], DType::UInt64), as_node(operands[1], DType::UInt64)});
  return detail::call("where", DType::Bool, DType::Bool, {negative, outcome(with_sign == 0 ? -1 : 1), plain});
}

NodePtr clip_between(std::span<const Operand> operands) {
  const DType type = detail::common_type(operands);
  NodePtr node = as_node(operands[0], type);
  // A bound beyond the type's range is no bound.
  if (side_of_range(operands[1], type) >= 0)
    node = detail::call("maximum", type, type, {node, as_node(operands[1], type)});
  if (side_of_range(operands[2], type) <= 0)
    return detail::call("minimum", type, type, {node, as_node(operands[2], type)});
  return detail::call("same", type, type, {node});
}

void check_integer_power(const Operand& exponent) {
  const Array* array = exponent.array();
  if (array != nullptr && is_signed_integer(array->dtype()) &&
      detail::checks_in_plan(*array < 0, "an integer was raised to a negative power"))
    return;
  const bool negative = array == nullptr ? value_of(*exponent.number()) < 0
                                         : is_signed_integer(array->dtype()) && any(*array < 0).item<bool>();
  if (negative)
    fail<ArgumentError>("pow: an integer cannot be raised to a negative power; convert it to a floating type");
}

// Each array is widened by itself, so int8 and uint8 meet in float16.
DType floating_type(std::span<const Operand> operands, DType common) {
  DType type = DType::Float16;
  for (const Operand& operand : operands)
    type = std::max(type, detail::inexact_type(operand.array() != nullptr ? operand.array()->dtype() : common));
  return type;
}

NodePtr build(std::string_view name, const Function& function, std::span<const Operand> operands) {
  if (name == "clip") return clip_between(operands);
  if (name == "where") {
    const DType type = detail::common_type(operands.subspan(1));
    return detail::call(name, type, type,
                        {as_node(operands[0], DType::Bool), as_node(operands[1], type), as_node(operands[2], type)});
  }
  if (operands.size() == 2 && name.starts_with("logical_")) {
    name = name == "logical_and" ? "bitwise_and" : name == "logical_or" ? "bitwise_or" : "bitwise_xor";
    return detail::call(name, DType::Bool, DType::Bool,
                        {as_node(operands[0], DType::Bool), as_node(operands[1], DType::Bool)});
  }
  DType type = detail::common_type(operands);
  switch (function.kinds[kind_of(type)]) {
    case '-': fail<ArgumentError>("{} is not defined for {}", name, name_of(type));
    case '=': name = "same"; break;
    case '8': type = DType::Int8, name = name == "conj" ? "same" : name; break;
    case 'f': type = floating_type(operands, type); break;
    case 'd': type = DType::Float64; break;
    default: break;
  }
  if (type == DType::Bool && !function.for_bools.empty()) name = function.for_bools;
  if (operands.size() == 2 && function.result == Function::Truth) {
    if (NodePtr exact = compare_exactly(name, operands, type)) return exact;
  }
  if (name == "pow") {
    const Argument* exponent = operands[1].number();
    if (exponent != nullptr && detail::widen_number(exponent->dtype(), exponent->data()) == 2.0)
      return detail::call("square", type, type, {as_node(operands[0], type)});
    if (is_integer(type)) check_integer_power(operands[1]);
  }
  std::array<NodePtr, 4> inputs;
  for (std::size_t i = 0; i < operands.size(); ++i) inputs[i] = as_node(operands[i], type);
  if (name == "make_complex") type = result_type(type, DType::Complex64);
  const DType result = function.result == Function::Truth  ? DType::Bool
                       : function.result == Function::Real ? detail::real_type(type)
                                                           : type;
  return detail::call(name, type, result, std::move(inputs));
}

}  // namespace

int operand_count(std::string_view function) {
  const auto found = functions().find(function);
  return found == functions().end() ? 0 : found->second.operands;
}

Array apply_function(std::string_view function, std::span<Operand> operands) {
  const auto found = functions().find(function);
  if (found == functions().end()) fail<ArgumentError>("there is no elementwise function '{}'", function);
  if (const int wanted = found->second.operands; operands.size() != static_cast<std::size_t>(wanted))
    fail<ArgumentError>("{} takes {}, and got {}", function, format_count(wanted, "operand"), operands.size());
  const Device device = device_of(function, operands);
  NodePtr node;
  try {
    node = build(found->first, found->second, operands);
  } catch (const ArgumentError& error) {
    if (std::string_view(error.what()).starts_with(function)) throw;
    fail<ArgumentError>("{}: {}", function, error.what());
  }
  // C++ keeps a temporary until its statement ends. A write in that statement would evaluate it for no one.
  for (Operand& operand : operands) operand = 0;
  return detail::defer(std::move(node), device);
}

Array detail::update(std::string_view function, const Array& target, Operand& value) {
  Operand operands[] = {target.evaluate(), std::move(value)};
  Array result = apply_function(function, operands);
  const bool loses_sign = is_unsigned_integer(target.dtype()) && is_signed_integer(result.dtype());
  if (kind_of(result.dtype()) > kind_of(target.dtype()) || loses_sign) {
    fail<ArgumentError>("{}: the result is {}, and cannot be written in place to {}; use assign to convert it",
                        function, name_of(result.dtype()), name_of(target.dtype()));
  }
  target.assign(std::move(result));
  return target;
}

}  // namespace kernsmith
