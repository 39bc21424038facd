#include "source/template/operators.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <compare>

#include "source/template/format.hpp"
#include "source/template/limits.hpp"
#include "source/template/problem.hpp"

namespace kernsmith::source::templates {
namespace {

__extension__ using Wide = __int128;

[[noreturn]] void fail_overflow() { fail_unsupported("an integer beyond 64 bits"); }

[[noreturn]] void fail_operands(std::string_view symbol, const Object& left, const Object& right) {
  fail<Problem>("'{}' does not apply to {} and {}", symbol, type_name(left), type_name(right));
}

std::int64_t narrow(Wide value) {
  if (value < INT64_MIN || value > INT64_MAX) fail_overflow();
  return static_cast<std::int64_t>(value);
}

// Rounds once, as Python does, also where the operands do not fit a double.
double divide_integers(Wide a, Wide b) {
  const Wide numerator = a < 0 ? -a : a;
  const Wide denominator = b < 0 ? -b : b;
  const int shift = 62 + std::countl_zero(static_cast<std::uint64_t>(numerator));
  const Wide scaled = numerator << shift;
  const Wide quotient = scaled / denominator | static_cast<Wide>(scaled % denominator != 0);
  const double magnitude = std::ldexp(static_cast<double>(quotient), -shift);
  return (a < 0) != (b < 0) ? -magnitude : magnitude;
}

std::int64_t integer_power(std::int64_t base, std::int64_t exponent) {
  std::int64_t result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = narrow(Wide{result} * base);
    if (exponent > 1) base = narrow(Wide{base} * base);
  }
  return result;
}

double float_power(double base, double exponent) {
  const double result = std::pow(base, exponent);
  if (std::isfinite(base) && std::isfinite(exponent) && !std::isfinite(result)) {
    fail<Problem>("{} ** {} is not a finite real number", base, exponent);
  }
  return result;
}

Object integer_arithmetic(std::string_view symbol, std::int64_t left, std::int64_t right) {
  const Wide a = left;
  const Wide b = right;
  if (symbol == "+") return make_integer(narrow(a + b));
  if (symbol == "-") return make_integer(narrow(a - b));
  if (symbol == "*") return make_integer(narrow(a * b));
  if (symbol == "**") {
    if (right >= 0) return make_integer(integer_power(left, right));
    return make_float(float_power(static_cast<double>(left), static_cast<double>(right)));
  }
  if (b == 0) fail<Problem>("division by zero");
  if (symbol == "/") return make_float(divide_integers(a, b));
  const Wide floor = a / b - static_cast<Wide>(a % b != 0 && (a < 0) != (b < 0));
  return make_integer(narrow(symbol == "//" ? floor : a - floor * b));
}

double float_arithmetic(std::string_view symbol, double a, double b) {
  if (symbol == "+") return a + b;
  if (symbol == "-") return a - b;
  if (symbol == "*") return a * b;
  if (symbol == "**") return float_power(a, b);
  if (b == 0) fail<Problem>("division by zero");
  if (symbol == "/") return a / b;
  const double remainder = std::fmod(a, b);
  const bool wraps = remainder != 0 && (remainder < 0) != (b < 0);
  if (symbol == "%") return wraps ? remainder + b : std::copysign(remainder, b);
  // floor(a / b) would be one too large where the quotient rounds up to a whole number.
  const double quotient = (a - remainder) / b - (wraps ? 1 : 0);
  if (quotient == 0) return std::copysign(0.0, a / b);
  return std::floor(quotient) + (quotient - std::floor(quotient) > 0.5 ? 1 : 0);
}

const Sequence* list_or_tuple(const Object& object) {
  const Sequence* sequence = object.sequence();
  return sequence != nullptr && !sequence->is_lazy() ? sequence : nullptr;
}

std::optional<Object> repeat(const Object& object, std::int64_t times) {
  const auto count = static_cast<std::size_t>(std::clamp<std::int64_t>(times, 0, max_text + 1));
  if (const auto* text = object.text()) {
    check_text_size(count * text->chars.size());
    std::string result;
    while (result.size() < count * text->chars.size()) result += text->chars;
    return make_text(std::move(result));
  }
  const Sequence* sequence = list_or_tuple(object);
  if (sequence == nullptr) return std::nullopt;
  check_item_count(count * sequence->items.size());
  Objects items(count * sequence->items.size());
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = sequence->items[i % sequence->items.size()];
  return make_sequence(sequence->kind, std::move(items));
}

// A long double holds every 64-bit integer, so mixed comparisons are exact.
std::optional<long double> exact_number(const Object& object) {
  if (const auto integer = object.integer()) return static_cast<long double>(*integer);
  return object.number();
}

bool is_plain_data(const Object& object) {
  return object.number() || object.text() != nullptr || object.dict() != nullptr || list_or_tuple(object) != nullptr ||
         object.get_if<None>() != nullptr;
}

bool equal(const Object& left, const Object& right) {
  if (!is_plain_data(left) || !is_plain_data(right)) fail_operands("==", left, right);
  if (left.number() && right.number()) return *exact_number(left) == *exact_number(right);
  if (left.text() != nullptr && right.text() != nullptr) return left.text()->chars == right.text()->chars;
  if (const auto *a = left.sequence(), *b = right.sequence(); a != nullptr && b != nullptr) {
    return a->kind == b->kind && std::ranges::equal(a->items, b->items, equal);
  }
  if (const auto *a = left.dict(), *b = right.dict(); a != nullptr && b != nullptr) {
    return a->keys.size() == b->keys.size() && std::ranges::all_of(a->keys, [&](const Object& key) {
             const Object* other = b->find(key);
             return other != nullptr && equal(*a->find(key), *other);
           });
  }
  return left.get_if<None>() != nullptr && right.get_if<None>() != nullptr;
}

std::partial_ordering order(std::string_view symbol, const Object& left, const Object& right) {
  if (left.number() && right.number()) return *exact_number(left) <=> *exact_number(right);
  if (left.text() != nullptr && right.text() != nullptr) return left.text()->chars <=> right.text()->chars;
  const Sequence* a = list_or_tuple(left);
  const Sequence* b = list_or_tuple(right);
  if (a == nullptr || b == nullptr || a->kind != b->kind) fail_operands(symbol, left, right);
  const auto [in_a, in_b] = std::ranges::mismatch(a->items, b->items, equal);
  if (in_a != a->items.end() && in_b != b->items.end()) return order(symbol, *in_a, *in_b);
  return a->items.size() <=> b->items.size();
}

bool contains(const Object& container, const Object& item) {
  if (const auto* dict = container.dict()) return dict->find(item) != nullptr;
  if (const auto* text = container.text()) {
    if (item.text() == nullptr) fail_operands("in", item, container);
    return text->chars.find(item.text()->chars) != std::string::npos;
  }
  return std::ranges::any_of(items_of(container), [&](const Object& other) { return equal(item, other); });
}

// The length of what has positions: a string, a list, a tuple or a range.
std::int64_t indexed_length(const Object& object) {
  if (const auto* text = object.text()) return std::ssize(require_ascii(text->chars, "a subscript"));
  const Sequence* sequence = object.sequence();
  if (sequence == nullptr || (sequence->is_lazy() && sequence->kind != Sequence::Kind::Range)) {
    fail_type("a subscript", "a list, a tuple or a string", object);
  }
  return std::ssize(sequence->items);
}

std::int64_t slice_integer(const Object& bound) {
  if (!bound.integer()) fail_type("a slice", "integers", bound);
  return *bound.integer();
}

}  // namespace

Object arithmetic(std::string_view symbol, const Object& left, const Object& right) {
  require_defined(left);
  require_defined(right);
  if (left.integer() && right.integer()) return integer_arithmetic(symbol, *left.integer(), *right.integer());
  if (left.number() && right.number()) return make_float(float_arithmetic(symbol, *left.number(), *right.number()));
  if (symbol == "%" && left.text() != nullptr) return make_text(format_percent(left.text()->chars, right));
  if (symbol == "*" && (left.integer() || right.integer())) {
    if (auto result = left.integer() ? repeat(right, *left.integer()) : repeat(left, *right.integer())) return *result;
  }
  if (symbol == "+") {
    if (left.text() != nullptr && right.text() != nullptr) return make_text(left.text()->chars + right.text()->chars);
    const Sequence* a = list_or_tuple(left);
    const Sequence* b = list_or_tuple(right);
    if (a != nullptr && b != nullptr && a->kind == b->kind) {
      Objects items = a->items;
      items.insert(items.end(), b->items.begin(), b->items.end());
      return make_sequence(a->kind, std::move(items));
    }
  }
  fail_operands(symbol, left, right);
}

Object negate(const Object& operand) {
  if (const auto integer = operand.integer()) return make_integer(narrow(-Wide{*integer}));
  if (!operand.number()) fail_type("a sign", "a number", operand);
  return make_float(-*operand.number());
}

bool compare(std::string_view symbol, const Object& left, const Object& right) {
  require_defined(left);
  require_defined(right);
  if (symbol == "==" || symbol == "!=") return equal(left, right) == (symbol == "==");
  if (symbol.ends_with("in")) return contains(right, left) == (symbol == "in");
  const std::partial_ordering result = order(symbol, left, right);
  if (std::is_eq(result)) return symbol.ends_with('=');
  return symbol.starts_with('<') ? std::is_lt(result) : std::is_gt(result);
}

std::optional<Object> subscript(const Object& object, const Object& key) {
  if (const auto* dict = object.dict()) {
    const Object* found = dict->find(key);
    return found != nullptr ? std::optional(*found) : std::nullopt;
  }
  const std::int64_t length = indexed_length(object);
  if (!key.integer()) fail_type(fmt::format("a subscript of {}", type_name(object)), "an integer", key);
  const std::int64_t index = *key.integer() + (*key.integer() < 0 ? length : 0);
  if (index < 0 || index >= length) return std::nullopt;
  if (const auto* text = object.text()) return make_text(text->chars.substr(index, 1));
  return object.sequence()->items[index];
}

Object slice(const Object& object, const Object& start, const Object& stop, const Object& step) {
  const std::int64_t length = indexed_length(object);
  const std::int64_t stride =
      step.get_if<None>() != nullptr ? 1 : std::clamp(slice_integer(step), -length - 1, length + 1);
  if (stride == 0) fail<Problem>("the step of a slice cannot be zero");
  const std::int64_t lowest = stride > 0 ? 0 : -1;
  const std::int64_t highest = lowest + length;
  const auto position = [&](const Object& bound, std::int64_t fallback) {
    if (bound.get_if<None>() != nullptr) return fallback;
    const std::int64_t index = slice_integer(bound);
    return std::clamp(index < 0 ? index + length : index, lowest, highest);
  };
  const std::int64_t end = position(stop, stride > 0 ? highest : lowest);
  std::string chars;
  Objects items;
  for (auto i = position(start, stride > 0 ? lowest : highest); stride > 0 ? i < end : i > end; i += stride) {
    if (const auto* text = object.text()) {
      chars += text->chars[i];
    } else {
      items.push_back(object.sequence()->items[i]);
    }
  }
  if (object.text() != nullptr) return make_text(std::move(chars));
  return make_sequence(object.sequence()->kind, std::move(items));
}

std::int64_t truncate(double value) {
  if (!std::isfinite(value)) fail<Problem>("{} cannot become an integer", value);
  if (value < -0x1p63 || value >= 0x1p63) fail_overflow();
  return static_cast<std::int64_t>(value);
}

}  // namespace kernsmith::source::templates
