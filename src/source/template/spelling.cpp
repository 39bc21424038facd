#include "source/template/spelling.hpp"

#include <charconv>
#include <cmath>

#include "source/template/characters.hpp"
#include "source/template/problem.hpp"

namespace kernsmith::source::templates {
namespace {

std::string quote(const std::string& text) {
  const char mark = is_one_of('\'', text) && !is_one_of('"', text) ? '"' : '\'';
  std::string quoted(1, mark);
  for (const char c : require_ascii(text, "quoting")) {
    if (c == mark || c == '\\') {
      quoted += {'\\', c};
    } else if (is_one_of(c, "\n\r\t")) {
      quoted += {'\\', "nrt"[std::string_view("\n\r\t").find(c)]};
    } else if (c < ' ' || c == '\x7f') {
      quoted += fmt::format("\\x{:02x}", static_cast<int>(c));
    } else {
      quoted += c;
    }
  }
  return quoted + mark;
}

std::string spell_sequence(const Sequence& sequence) {
  std::string items;
  for (const Object& item : sequence.items) {
    if (!items.empty()) items += ", ";
    items += spell_quoted(item);
  }
  if (sequence.kind == Sequence::Kind::List) return "[" + items + "]";
  return "(" + items + (sequence.items.size() == 1 ? ",)" : ")");
}

std::string spell_dict(const Dict& dict) {
  std::string entries;
  for (std::size_t i = 0; i < dict.keys.size(); ++i) {
    if (i > 0) entries += ", ";
    entries += spell_quoted(dict.keys[i]) + ": " + spell_quoted(dict.values[i]);
  }
  return "{" + entries + "}";
}

}  // namespace

std::string spell(const Object& object) {
  require_defined(object);
  if (const auto* text = object.text()) return text->chars;
  if (object.get_if<Undefined>() != nullptr) return {};
  return spell_quoted(object);
}

std::string spell_quoted(const Object& object) {
  require_defined(object);
  if (const auto* truth = object.get_if<bool>()) return *truth ? "true" : "false";
  if (const auto integer = object.integer()) return std::to_string(*integer);
  if (const auto number = object.number()) return spell_float(*number);
  if (const auto* text = object.text()) return quote(text->chars);
  if (const auto* dict = object.dict()) return spell_dict(*dict);
  if (const auto* sequence = object.sequence()) {
    if (sequence->is_lazy()) fail<Problem>("{} cannot be written out; use '|join' or '|list'", type_name(object));
    return spell_sequence(*sequence);
  }
  fail<Problem>("{} cannot be written into the source", type_name(object));
}

std::string spell_float(double value) {
  if (std::isnan(value)) return "NAN";
  if (std::isinf(value)) return value < 0 ? "-INFINITY" : "INFINITY";
  const double magnitude = std::fabs(value);
  const bool fixed = magnitude == 0 || (magnitude >= 1e-4 && magnitude < 1e16);
  char buffer[32];
  const auto style = fixed ? std::chars_format::fixed : std::chars_format::scientific;
  std::string text(buffer, std::to_chars(buffer, buffer + sizeof buffer, value, style).ptr);
  if (fixed && !is_one_of('.', text)) text += ".0";
  return text;
}

std::string with_float_suffix(std::string number, char suffix) {
  if (number.ends_with("INFINITY") || number.ends_with("NAN")) return number;
  if (number.find_first_not_of("+- 0123456789") == std::string::npos) number += ".0";
  return number + suffix;
}

}  // namespace kernsmith::source::templates
