#pragma once

#include <kernsmith/array.hpp>

/// Elementwise functions and operators, with NumPy 2's meaning, broadcasting and result types. Their results are
/// pending. They throw ArgumentError for shapes, types or devices that do not go together.
namespace kernsmith {

/// The type of `a + b`.
DType result_type(DType a, DType b);

/// Calls one of the functions below by its name. The operands are moved from.
Array apply_function(std::string_view function, std::span<Operand> operands);
/// How many operands `apply_function` wants for this name; 0 if there is no such function.
int operand_count(std::string_view function);

namespace detail {
template <class... Operands>
Array call(std::string_view function, Operands&... operands) {
  Operand list[] = {std::move(operands)...};
  return apply_function(function, list);
}
/// `target = function(target, value)`, refused if the result is of a higher kind than the target.
Array update(std::string_view function, const Array& target, Operand& value);
}  // namespace detail

inline Array negative(Array x) { return detail::call("negative", x); }
inline Array abs(Array x) { return detail::call("abs", x); }
inline Array sign(Array x) { return detail::call("sign", x); }
inline Array square(Array x) { return detail::call("square", x); }
inline Array reciprocal(Array x) { return detail::call("reciprocal", x); }
inline Array sqrt(Array x) { return detail::call("sqrt", x); }
inline Array cbrt(Array x) { return detail::call("cbrt", x); }
inline Array exp(Array x) { return detail::call("exp", x); }
inline Array exp2(Array x) { return detail::call("exp2", x); }
inline Array expm1(Array x) { return detail::call("expm1", x); }
inline Array log(Array x) { return detail::call("log", x); }
inline Array log2(Array x) { return detail::call("log2", x); }
inline Array log10(Array x) { return detail::call("log10", x); }
inline Array log1p(Array x) { return detail::call("log1p", x); }
inline Array sin(Array x) { return detail::call("sin", x); }
inline Array cos(Array x) { return detail::call("cos", x); }
inline Array tan(Array x) { return detail::call("tan", x); }
inline Array asin(Array x) { return detail::call("asin", x); }
inline Array acos(Array x) { return detail::call("acos", x); }
inline Array atan(Array x) { return detail::call("atan", x); }
inline Array sinh(Array x) { return detail::call("sinh", x); }
inline Array cosh(Array x) { return detail::call("cosh", x); }
inline Array tanh(Array x) { return detail::call("tanh", x); }
inline Array asinh(Array x) { return detail::call("asinh", x); }
inline Array acosh(Array x) { return detail::call("acosh", x); }
inline Array atanh(Array x) { return detail::call("atanh", x); }
inline Array erf(Array x) { return detail::call("erf", x); }
inline Array erfc(Array x) { return detail::call("erfc", x); }
inline Array floor(Array x) { return detail::call("floor", x); }
inline Array ceil(Array x) { return detail::call("ceil", x); }
inline Array trunc(Array x) { return detail::call("trunc", x); }
inline Array rint(Array x) { return detail::call("rint", x); }
inline Array isnan(Array x) { return detail::call("isnan", x); }
inline Array isinf(Array x) { return detail::call("isinf", x); }
inline Array isfinite(Array x) { return detail::call("isfinite", x); }
inline Array signbit(Array x) { return detail::call("signbit", x); }
inline Array logical_not(Array x) { return detail::call("logical_not", x); }
inline Array invert(Array x) { return detail::call("invert", x); }
inline Array conj(Array x) { return detail::call("conj", x); }
inline Array real(Array x) { return detail::call("real", x); }
inline Array imag(Array x) { return detail::call("imag", x); }
inline Array angle(Array x) { return detail::call("angle", x); }

inline Array add(Operand a, Operand b) { return detail::call("add", a, b); }
inline Array subtract(Operand a, Operand b) { return detail::call("subtract", a, b); }
inline Array multiply(Operand a, Operand b) { return detail::call("multiply", a, b); }
inline Array divide(Operand a, Operand b) { return detail::call("divide", a, b); }
inline Array floor_divide(Operand a, Operand b) { return detail::call("floor_divide", a, b); }
/// With the sign of `b`, as in Python; `fmod` has that of `a`.
inline Array remainder(Operand a, Operand b) { return detail::call("remainder", a, b); }
inline Array fmod(Operand a, Operand b) { return detail::call("fmod", a, b); }
/// A negative power of an integer is refused; to check that, an array of signed exponents waits for the device.
inline Array pow(Operand a, Operand b) { return detail::call("pow", a, b); }
inline Array atan2(Operand a, Operand b) { return detail::call("atan2", a, b); }
inline Array hypot(Operand a, Operand b) { return detail::call("hypot", a, b); }
inline Array copysign(Operand a, Operand b) { return detail::call("copysign", a, b); }
/// NaN wins; in `fmin` and `fmax` it loses.
inline Array minimum(Operand a, Operand b) { return detail::call("minimum", a, b); }
inline Array maximum(Operand a, Operand b) { return detail::call("maximum", a, b); }
inline Array fmin(Operand a, Operand b) { return detail::call("fmin", a, b); }
inline Array fmax(Operand a, Operand b) { return detail::call("fmax", a, b); }
inline Array equal(Operand a, Operand b) { return detail::call("equal", a, b); }
inline Array not_equal(Operand a, Operand b) { return detail::call("not_equal", a, b); }
inline Array less(Operand a, Operand b) { return detail::call("less", a, b); }
inline Array less_equal(Operand a, Operand b) { return detail::call("less_equal", a, b); }
inline Array greater(Operand a, Operand b) { return detail::call("greater", a, b); }
inline Array greater_equal(Operand a, Operand b) { return detail::call("greater_equal", a, b); }
inline Array logical_and(Operand a, Operand b) { return detail::call("logical_and", a, b); }
inline Array logical_or(Operand a, Operand b) { return detail::call("logical_or", a, b); }
inline Array logical_xor(Operand a, Operand b) { return detail::call("logical_xor", a, b); }
inline Array bitwise_and(Operand a, Operand b) { return detail::call("bitwise_and", a, b); }
inline Array bitwise_or(Operand a, Operand b) { return detail::call("bitwise_or", a, b); }
inline Array bitwise_xor(Operand a, Operand b) { return detail::call("bitwise_xor", a, b); }
inline Array left_shift(Operand a, Operand b) { return detail::call("left_shift", a, b); }
inline Array right_shift(Operand a, Operand b) { return detail::call("right_shift", a, b); }
/// From its real and imaginary parts.
inline Array make_complex(Operand a, Operand b) { return detail::call("make_complex", a, b); }

inline Array where(Array condition, Operand a, Operand b) { return detail::call("where", condition, a, b); }
inline Array clip(Array x, Operand low, Operand high) { return detail::call("clip", x, low, high); }

inline Array operator-(Array x) { return detail::call("negative", x); }
inline Array operator~(Array x) { return detail::call("invert", x); }
inline Array operator!(Array x) { return detail::call("logical_not", x); }
inline Array operator+(Operand a, Operand b) { return detail::call("add", a, b); }
inline Array operator-(Operand a, Operand b) { return detail::call("subtract", a, b); }
inline Array operator*(Operand a, Operand b) { return detail::call("multiply", a, b); }
inline Array operator/(Operand a, Operand b) { return detail::call("divide", a, b); }
inline Array operator%(Operand a, Operand b) { return detail::call("remainder", a, b); }
inline Array operator&(Operand a, Operand b) { return detail::call("bitwise_and", a, b); }
inline Array operator|(Operand a, Operand b) { return detail::call("bitwise_or", a, b); }
inline Array operator^(Operand a, Operand b) { return detail::call("bitwise_xor", a, b); }
inline Array operator<<(Operand a, Operand b) { return detail::call("left_shift", a, b); }
inline Array operator>>(Operand a, Operand b) { return detail::call("right_shift", a, b); }
inline Array operator==(Operand a, Operand b) { return detail::call("equal", a, b); }
inline Array operator!=(Operand a, Operand b) { return detail::call("not_equal", a, b); }
inline Array operator<(Operand a, Operand b) { return detail::call("less", a, b); }
inline Array operator<=(Operand a, Operand b) { return detail::call("less_equal", a, b); }
inline Array operator>(Operand a, Operand b) { return detail::call("greater", a, b); }
inline Array operator>=(Operand a, Operand b) { return detail::call("greater_equal", a, b); }
inline Array operator&&(Operand a, Operand b) { return detail::call("logical_and", a, b); }
inline Array operator||(Operand a, Operand b) { return detail::call("logical_or", a, b); }

/// These write the elements of `a`.
inline Array operator+=(const Array& a, Operand b) { return detail::update("add", a, b); }
inline Array operator-=(const Array& a, Operand b) { return detail::update("subtract", a, b); }
inline Array operator*=(const Array& a, Operand b) { return detail::update("multiply", a, b); }
inline Array operator/=(const Array& a, Operand b) { return detail::update("divide", a, b); }
inline Array operator%=(const Array& a, Operand b) { return detail::update("remainder", a, b); }
inline Array operator&=(const Array& a, Operand b) { return detail::update("bitwise_and", a, b); }
inline Array operator|=(const Array& a, Operand b) { return detail::update("bitwise_or", a, b); }
inline Array operator^=(const Array& a, Operand b) { return detail::update("bitwise_xor", a, b); }
inline Array operator<<=(const Array& a, Operand b) { return detail::update("left_shift", a, b); }
inline Array operator>>=(const Array& a, Operand b) { return detail::update("right_shift", a, b); }

}  // namespace kernsmith
