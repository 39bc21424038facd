#include "io/table/numbers.hpp"

#include <algorithm>

namespace kernsmith::io {
namespace {

bool take(std::string_view& rest, std::string_view prefix) {
  if (!rest.starts_with(prefix)) return false;
  rest.remove_prefix(prefix.size());
  return true;
}

bool take_any(std::string_view& rest, std::string_view characters) {
  return !rest.empty() && characters.find(rest[0]) != std::string_view::npos && take(rest, rest.substr(0, 1));
}

std::string_view take_digits(std::string_view& rest) {
  const std::string_view digits = rest.substr(0, std::ranges::find_if_not(rest, is_digit) - rest.begin());
  rest.remove_prefix(digits.size());
  return digits;
}

/// Returns whether there was a sign.
bool take_sign(std::string_view& rest, std::string& respelled) {
  // Word processors make an en dash of a minus.
  if (!take(rest, "-") && !take(rest, "\u2212") && !take(rest, "\u2013")) return take(rest, "+");
  respelled += '-';
  return true;
}

/// Takes what std::from_chars knows as infinity or NaN.
bool take_special(std::string_view& rest, std::string& respelled) {
  if (rest.find_first_of("iInN") != 0) return false;
  double value = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
  if (error != std::errc()) return false;
  respelled += std::isnan(value) ? "nan" : "inf";
  rest.remove_prefix(end - rest.data());
  return true;
}

void take_groups(std::string_view& rest, char decimal, std::string& respelled) {
  for (const std::string_view mark :
       {decimal == '.' ? "," : ".", " ", "'", "\u2019", "\u00a0", "\u202f", "\u2009", "\xa0"}) {
    if (!rest.starts_with(mark)) continue;
    for (std::string_view next = rest; take(next, mark); rest = next) {
      const std::string_view group = take_digits(next);
      if (group.size() != 3) break;
      respelled += group;
    }
    return;
  }
}

bool take_real(std::string_view& rest, Notation notation, std::string& respelled) {
  take_sign(rest, respelled);
  if (take_special(rest, respelled)) return true;
  const std::string_view whole = take_digits(rest);
  respelled += whole;
  if (notation.thousands && !whole.empty() && whole.size() <= 3 && whole[0] != '0') {
    take_groups(rest, notation.decimal, respelled);
  }
  const std::string_view fraction = take(rest, {&notation.decimal, 1}) ? take_digits(rest) : "";
  if (whole.empty() && fraction.empty()) return false;
  if (!fraction.empty()) respelled.append(1, '.').append(fraction);
  if (!take_any(rest, "eEdD")) return true;
  respelled += 'e';
  take_sign(rest, respelled);
  const std::string_view exponent = take_digits(rest);
  respelled += exponent;
  return !exponent.empty();
}

/// A finite magnitude as `digits` times ten to the `exponent`, with no zero at either end of the digits.
struct Decimal {
  std::string digits;
  std::int64_t exponent = 0;

  explicit Decimal(std::string_view respelled) {
    take(respelled, "-");
    digits = take_digits(respelled);
    const std::string_view fraction = take(respelled, ".") ? take_digits(respelled) : "";
    digits += fraction;
    if (take(respelled, "e")) {
      const bool negative = take(respelled, "-");
      for (const char digit : respelled) exponent = std::min(exponent * 10 + (digit - '0'), std::int64_t{1} << 50);
      if (negative) exponent = -exponent;
    }
    exponent -= std::ssize(fraction);
    for (; digits.ends_with('0'); digits.pop_back()) ++exponent;
    digits.erase(0, digits.find_first_not_of('0'));
  }
};

}  // namespace

std::optional<Number> parse_number(std::string_view cell, Notation notation) {
  // Accountants put negative amounts in parentheses, so only a complex number may have them.
  const bool parenthesized = cell.starts_with('(') && cell.ends_with(')');
  if (parenthesized) cell = cell.substr(1, cell.size() - 2);
  Number number;
  if (!take_real(cell, notation, number.real)) return std::nullopt;
  if (cell.empty() && !parenthesized) return number;
  if (cell == "j") return Number{.real = "0", .imaginary = number.real};
  std::string sign;
  if (std::string_view ahead = cell; !take_sign(ahead, sign)) return std::nullopt;
  // Older versions of numpy.savetxt write "1+-2j".
  take(cell, "+");
  if (take_real(cell, notation, number.imaginary) && (cell == "j" || cell == "i")) return number;
  return std::nullopt;
}

bool is_grouped_number(std::string_view cell, char decimal) {
  return parse_number(cell, {.decimal = decimal, .thousands = true}) && !parse_number(cell, {.decimal = decimal});
}

template <class T>
std::optional<T> to_floating(std::string_view respelled) {
  if (const auto value = parse_plain<T>(respelled)) return value;
  const Decimal decimal(respelled);
  if (decimal.exponent + std::ssize(decimal.digits) > 0) return std::nullopt;
  return respelled.starts_with('-') ? -T{0} : T{0};
}

template std::optional<float> to_floating(std::string_view);
template std::optional<double> to_floating(std::string_view);

std::optional<std::uint64_t> to_magnitude(std::string_view respelled) {
  if (!is_digit(respelled.back())) return std::nullopt;
  const Decimal decimal(respelled);
  if (decimal.digits.empty()) return 0;
  if (decimal.exponent < 0 || decimal.exponent > 20) return std::nullopt;
  return parse_plain<std::uint64_t>(decimal.digits + std::string(decimal.exponent, '0'));
}

}  // namespace kernsmith::io
