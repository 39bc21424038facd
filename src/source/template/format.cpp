#include "source/template/format.hpp"

#include <charconv>
#include <cmath>

#include "source/template/characters.hpp"
#include "source/template/limits.hpp"
#include "source/template/operators.hpp"
#include "source/template/problem.hpp"
#include "source/template/spelling.hpp"

namespace kernsmith::source::templates {
namespace {

constexpr int default_precision = 6;

// Saturates, so that the caller can tell a number that is too large.
int read_count(std::string_view text, std::size_t& at) {
  int count = 0;
  for (; is_digit(char_at(text, at)); ++at) count = std::min(count * 10 + (text[at] - '0'), max_field + 1);
  return count;
}

double read_float(std::string_view text) {
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

std::string digits_of(double value, std::chars_format style, int precision) {
  std::string text(precision + 320, '\0');
  text.resize(std::to_chars(text.data(), text.data() + text.size(), value, style, precision).ptr - text.data());
  return text;
}

std::string float_digits(double magnitude, char type, int precision, bool alternate) {
  auto style = type == 'f' ? std::chars_format::fixed : std::chars_format::scientific;
  if (type == 'g') {
    precision = std::max(precision, 1);
    if (!alternate) return digits_of(magnitude, std::chars_format::general, precision);
    const std::string scientific = digits_of(magnitude, style, --precision);
    const int exponent = std::stoi(scientific.substr(scientific.find('e') + 1));
    if (exponent >= -4 && exponent <= precision) {
      style = std::chars_format::fixed;
      precision -= exponent;
    }
  }
  std::string text = digits_of(magnitude, style, precision);
  if (alternate && precision == 0) text.insert(std::min(text.find('e'), text.size()), ".");
  return text;
}

std::string pad(const std::string& prefix, const std::string& body, const FormatSpec& spec) {
  if (spec.width > 0) require_ascii(body, "padding");
  const std::size_t size = prefix.size() + body.size();
  const std::size_t room = std::max<std::size_t>(spec.width, size) - size;
  if (spec.align == '=') return prefix + std::string(room, spec.fill) + body;
  const std::size_t before = spec.align == '<' ? 0 : spec.align == '^' ? room / 2 : room;
  return std::string(before, spec.fill) + prefix + body + std::string(room - before, spec.fill);
}

std::string sign_of(bool negative, const FormatSpec& spec) {
  if (negative) return "-";
  return spec.sign != 0 ? std::string(1, spec.sign) : "";
}

std::string in_case_of(char type, std::string text) {
  if (type != to_lower(type)) std::transform(text.begin(), text.end(), text.begin(), to_upper);
  return text;
}

std::string format_integer(std::int64_t value, const FormatSpec& spec) {
  const char type = to_lower(spec.type);
  const int base = type == 'x' ? 16 : type == 'o' ? 8 : type == 'b' ? 2 : 10;
  char buffer[64];
  const auto bits = static_cast<std::uint64_t>(value);
  std::string digits(buffer, std::to_chars(buffer, buffer + sizeof buffer, value < 0 ? 0 - bits : bits, base).ptr);
  digits.insert(0, std::max(spec.precision - static_cast<int>(digits.size()), 0), '0');
  std::string prefix = sign_of(value < 0, spec);
  if (spec.alternate && base != 10) prefix += {'0', spec.type};
  return pad(prefix, in_case_of(spec.type, digits), spec);
}

std::string format_float(double value, FormatSpec spec) {
  const std::string sign = sign_of(std::signbit(value) && !std::isnan(value), spec);
  if (!std::isfinite(value) && spec.fill == '0') {
    spec.fill = ' ';
    spec.align = '>';
  }
  if (!std::isfinite(value) || spec.type == 0) return pad(sign, spell_float(std::fabs(value)), spec);
  const int precision = spec.precision < 0 ? default_precision : spec.precision;
  const std::string digits = float_digits(std::fabs(value), to_lower(spec.type), precision, spec.alternate);
  return pad(sign, in_case_of(spec.type, digits), spec);
}

std::string format_text(std::string text, const FormatSpec& spec) {
  if (spec.precision >= 0) text = std::string(require_ascii(text, "a precision").substr(0, spec.precision));
  return pad("", text, spec);
}

void check_size(const FormatSpec& spec) {
  if (std::max(spec.width, spec.precision) > max_field) {
    fail<Problem>("a format's width and precision can be at most {}", max_field);
  }
}

std::string convert_percent(const Object& value, const FormatSpec& spec) {
  check_size(spec);
  if (spec.type == 's') return format_text(spell(value), spec);
  if (spec.type == 'r') return format_text(spell_quoted(value), spec);
  const auto number = value.number();
  if (!number) fail_type(fmt::format("the format '{}'", spec.type), "a number", value);
  if (is_one_of(spec.type, "efgEFG")) return format_float(*number, spec);
  if (const auto integer = value.integer()) return format_integer(*integer, spec);
  if (is_one_of(spec.type, "oxX")) fail_type(fmt::format("the format '{}'", spec.type), "an integer", value);
  return format_integer(truncate(*number), spec);
}

std::string convert_braces(const Object& value, std::string_view text) {
  if (text.empty()) return spell(value);
  FormatSpec spec;
  std::size_t at = 0;
  const bool has_fill = is_one_of(char_at(text, 1), "<>^=");
  if (has_fill) spec.fill = text[at++];
  if (is_one_of(char_at(text, at), "<>^=")) spec.align = text[at++];
  const bool has_sign = is_one_of(char_at(text, at), "+- ");
  if (has_sign && text[at++] != '-') spec.sign = text[at - 1];
  spec.alternate = char_at(text, at) == '#';
  if (spec.alternate) ++at;
  if (char_at(text, at) == '0' && !has_fill) {
    spec.fill = '0';
    if (spec.align == 0 && value.number()) spec.align = '=';
  }
  spec.width = read_count(text, at);
  if (char_at(text, at) == '.' && is_digit(char_at(text, at + 1))) spec.precision = read_count(text, ++at);
  if (at < text.size()) spec.type = text[at++];
  check_size(spec);

  const bool untyped = spec.type == 0;
  if (at == text.size()) {
    if (value.text() != nullptr && (untyped || spec.type == 's') && !has_sign && !spec.alternate && spec.align != '=') {
      if (spec.align == 0) spec.align = '<';
      return format_text(value.text()->chars, spec);
    }
    if (value.integer() && spec.precision < 0 && (untyped || is_one_of(spec.type, "dboxX"))) {
      return format_integer(*value.integer(), spec);
    }
    if (value.number() && (untyped ? spec.precision < 0 && !spec.alternate : is_one_of(spec.type, "efgEFG"))) {
      return format_float(*value.number(), spec);
    }
  }
  require_defined(value);
  fail_unsupported(fmt::format("the format '{}' for {}", text, type_name(value)));
}

const Object& find_field(std::string_view field, std::size_t position, const Arguments& arguments) {
  if (skip(field, 0, is_name_part) != field.size()) fail_unsupported(fmt::format("the format field '{}'", field));
  if (skip(field, 0, is_digit) == field.size()) {
    if (!field.empty()) position = static_cast<std::size_t>(std::min(read_float(field), 1e9));
    if (position < arguments.positional.size()) return arguments.positional[position];
  }
  for (const auto& [name, value] : arguments.keywords) {
    if (name == field) return value;
  }
  fail<Problem>("format() has no argument for the field '{{{}}}'", field);
}

}  // namespace

std::optional<FormatSpec> parse_percent_spec(std::string_view text, std::size_t& at) {
  FormatSpec spec;
  const std::size_t flags_end = skip(text, at, [](char c) { return is_one_of(c, "-+ #0"); });
  const std::string_view flags = text.substr(at, flags_end - at);
  at = flags_end;
  spec.width = read_count(text, at);
  if (char_at(text, at) == '.') spec.precision = read_count(text, ++at);
  if (is_one_of(char_at(text, at), "hlL")) ++at;
  spec.type = char_at(text, at);
  if (!is_one_of(spec.type, "srdiuoxXefgEFG")) return std::nullopt;
  ++at;
  spec.alternate = is_one_of('#', flags);
  if (is_one_of(' ', flags)) spec.sign = ' ';
  if (is_one_of('+', flags)) spec.sign = '+';
  if (is_one_of('-', flags)) {
    spec.align = '<';
  } else if (is_one_of('0', flags) && !is_one_of(spec.type, "sr")) {
    spec.fill = '0';
    spec.align = '=';
  }
  return spec;
}

std::string format_placeholder(const Object& value, FormatSpec spec) {
  const double magnitude = std::fabs(value.number().value_or(0));
  if (is_one_of(spec.type, "diu") && magnitude != std::trunc(magnitude)) {
    fail<Problem>("the format '{}' needs a whole number, not {}; use 's' to keep the fraction", spec.type,
                  spell(value));
  }
  if (is_one_of(spec.type, "efgEFG") && spec.precision < 0 && std::isfinite(magnitude)) {
    spec.precision = default_precision;
    while (read_float(float_digits(magnitude, to_lower(spec.type), spec.precision, false)) != magnitude) {
      ++spec.precision;
    }
  }
  return convert_percent(value, spec);
}

std::string format_percent(std::string_view pattern, const Object& operand) {
  const auto* sequence = operand.sequence();
  const bool is_tuple = sequence != nullptr && sequence->kind == Sequence::Kind::Tuple;
  const Objects values = is_tuple ? sequence->items : Objects{operand};
  std::size_t next = 0;
  std::string result;
  for (std::size_t at = 0; at < pattern.size();) {
    const char c = pattern[at++];
    if (c != '%' || char_at(pattern, at) == '%') {
      result += c;
      if (c == '%') ++at;
      continue;
    }
    const std::size_t start = at - 1;
    const Object* value = next < values.size() ? &values[next] : nullptr;
    if (const std::size_t close = char_at(pattern, at) == '(' ? pattern.find(')', at) : pattern.npos;
        close != pattern.npos) {
      if (operand.dict() == nullptr) fail_type("a format with names", "a mapping", operand);
      value = operand.dict()->find(make_text(std::string(pattern.substr(at + 1, close - at - 1))));
      at = close + 1;
    }
    const auto spec = parse_percent_spec(pattern, at);
    if (!spec) fail_unsupported(fmt::format("the format '{}'", pattern.substr(start, at + 1 - start)));
    if (value == nullptr) fail<Problem>("no value is left for the format '{}'", pattern.substr(start, at - start));
    ++next;
    result += convert_percent(*value, *spec);
    check_text_size(result.size());
  }
  // Python lets whatever has a subscript go unused, in case it is a mapping.
  const bool may_go_unused = operand.dict() != nullptr || (sequence != nullptr && !is_tuple);
  if (next < values.size() && !may_go_unused) {
    fail<Problem>("the format takes {} values, but got {}", next, values.size());
  }
  return result;
}

std::string format_braces(std::string_view pattern, const Arguments& arguments) {
  std::size_t next = 0;
  std::string result;
  for (std::size_t at = 0; at < pattern.size();) {
    const char c = pattern[at++];
    const bool is_brace = c == '{' || c == '}';
    if (!is_brace || char_at(pattern, at) == c) {
      result += c;
      if (is_brace) ++at;
      continue;
    }
    const std::size_t close = pattern.find('}', at);
    if (c == '}' || close == pattern.npos) fail<Problem>("format() found a single '{0}'; write '{0}{0}'", c);
    const std::string_view content = pattern.substr(at, close - at);
    if (is_one_of('{', content)) fail_unsupported("a field inside a format field");
    const std::string_view field = content.substr(0, content.find(':'));
    const Object& value = find_field(field, field.empty() ? next++ : 0, arguments);
    result += convert_braces(value, content.substr(std::min(field.size() + 1, content.size())));
    check_text_size(result.size());
    at = close + 1;
  }
  return result;
}

double round_decimal(double value, int decimals) {
  return std::isfinite(value) ? read_float(digits_of(value, std::chars_format::fixed, decimals)) : value;
}

}  // namespace kernsmith::source::templates
