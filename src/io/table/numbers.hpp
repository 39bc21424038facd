#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/elements.hpp"

namespace kernsmith::io {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// How a table writes its numbers.
struct Notation {
  char decimal = '.';
  bool thousands = false;  ///< Digits may be grouped by threes, with the other mark, a space or an apostrophe.
};

/// A number respelled as std::from_chars takes it. `imaginary` is empty for a real one.
struct Number {
  std::string real;
  std::string imaginary;
};

/// Nothing if `cell` is not one number.
std::optional<Number> parse_number(std::string_view cell, Notation notation);

/// Whether `cell` is a number only once thousands marks are taken out of it.
bool is_grouped_number(std::string_view cell, char decimal);

/// The correctly rounded float or double; nothing on overflow.
template <class T>
std::optional<T> to_floating(std::string_view respelled);

/// The exact value; nothing if it has a fraction or is too large.
std::optional<std::uint64_t> to_magnitude(std::string_view respelled);

/// Nothing if a T cannot hold `number` but for rounding.
template <Element T>
std::optional<T> to_element(const Number& number) {
  if constexpr (is_complex(dtype_of<T>())) {
    using Part = typename T::value_type;
    const auto real = to_floating<Part>(number.real);
    const auto imaginary = number.imaginary.empty() ? Part{0} : to_floating<Part>(number.imaginary);
    if (real && imaginary) return T(*real, *imaginary);
  } else if (!number.imaginary.empty() && to_magnitude(number.imaginary) != std::uint64_t{0}) {
    return std::nullopt;
  } else if constexpr (std::is_floating_point_v<T>) {
    return to_floating<T>(number.real);
  } else if constexpr (std::is_same_v<T, Half>) {
    if (const auto value = to_floating<double>(number.real)) return narrow<Half>(*value);
  } else if (const auto magnitude = to_magnitude(number.real)) {
    if (number.real[0] != '-') return narrow<T>(*magnitude);
    if (*magnitude <= std::uint64_t{1} << 63) return narrow<T>(static_cast<std::int64_t>(-*magnitude));
  }
  return std::nullopt;
}

/// The quick way for the usual cell, which needs no respelling. Nothing means that `parse_number` must decide.
template <Element T>
std::optional<T> parse_plain(std::string_view cell) {
  if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) {
    T value{};
    const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
    if (error == std::errc() && end == cell.data() + cell.size()) return value;
  }
  return std::nullopt;
}

}  // namespace kernsmith::io
