#include "source/dialect/swizzles.hpp"

#include <map>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "source/statement.hpp"

namespace kernsmith::source {
namespace {

// The C++ type that lists the lanes which `name` selects; empty if it selects none.
std::string selection(const std::string& name) {
  if (name == "lo") return "ks_run<(N + 1) / 2, 0, 1>";
  if (name == "hi") return "ks_run<(N + 1) / 2, (N + 1) / 2, 1>";
  if (name == "even") return "ks_run<(N + 1) / 2, 0, 2>";
  if (name == "odd") return "ks_run<(N + 1) / 2, 1, 2>";
  const bool numbered = name[0] == 's' || name[0] == 'S';
  const std::size_t count = name.size() - numbered;
  if (count > 4 ? !numbered || (count != 8 && count != 16) : count == 0) return {};
  const std::string_view letters = numbered ? "0123456789abcdef" : name.find_first_of("xyzw") == 0 ? "xyzw" : "rgba";
  std::vector<std::string> lanes;
  for (const char c : name.substr(numbered)) {
    const std::size_t lane = letters.find(numbered ? static_cast<char>(std::tolower(c)) : c);
    if (lane == std::string_view::npos) return {};
    lanes.push_back(std::to_string(lane));
  }
  return "ks_list<" + join(lanes, ", ") + ">";
}

bool is_selection(const Tokens& tokens, std::size_t i) {
  const Token& before = at(tokens, i - 1);
  const bool designator = at(tokens, i - 2) == "{" || at(tokens, i - 2) == ",";
  // x, y, z and w are real members of a vector, but not of a selection that is written to.
  std::size_t owner = i - 2;
  while (at(tokens, owner) == ")") --owner;
  const bool is_member =
      at(tokens, i).text.size() == 1 && tokens[i].text[0] >= 'w' && !at(tokens, owner).text.starts_with("ks_set_");
  return at(tokens, i).is_identifier() && !is_member && (before == "." || before == "->") && !designator &&
         !selection(tokens[i].text).empty();
}

// Whether the selection at `i`, with any that follow it, is assigned to.
bool is_written(const Tokens& tokens, std::size_t i) {
  std::size_t root = i;
  while (at(tokens, root - 1) == "." || at(tokens, root - 1) == "->") root -= 2;
  if (at(tokens, root - 1) == "++" || at(tokens, root - 1) == "--") return true;
  for (++i; at(tokens, i) == "." || at(tokens, i) == ")" || at(tokens, i) == "["; ++i) {
    i = tokens[i] == "[" ? closing(tokens, i) : i + (tokens[i] == ".");
  }
  // In "if (v.s0) ++n" the step belongs to the next statement.
  const bool steps = (at(tokens, i) == "++" || at(tokens, i) == "--") && !at(tokens, i + 1).is_identifier();
  return steps || is_assignment(at(tokens, i));
}

void add_field_accessors(Tokens& tokens, std::size_t open, const std::map<std::string, std::string>& used) {
  const std::size_t close = closing(tokens, open);
  std::string accessors;
  for (const Declaration& member : split_declarations(tokens, {open + 1, close})) {
    for (const std::string& name : member.names) {
      if (used.contains(name)) accessors += fmt::format("KS_FIELD({}) ", name);
    }
  }
  tokens[close - 1].text += accessors;
}

}  // namespace

std::string rewrite_swizzles(Declarations& declarations) {
  std::map<std::string, std::string> used;
  for (Declaration& declaration : declarations) {
    Tokens& tokens = declaration.tokens;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (!is_selection(tokens, i)) continue;
      used[tokens[i].text] = selection(tokens[i].text);
      tokens[i].text = (is_written(tokens, i) ? "ks_set_" : "ks_get_") + tokens[i].text + "()";
    }
  }
  for (Declaration& declaration : declarations) {
    Tokens& tokens = declaration.tokens;
    for (std::size_t i = 0; i < tokens.size() && !used.empty(); ++i) {
      if (tokens[i] != "struct" && tokens[i] != "union") continue;
      std::size_t open = skip_attribute(tokens, i + 1);
      open += at(tokens, open).is_identifier();
      if (at(tokens, open) == "{") add_field_accessors(tokens, open, used);
    }
  }
  std::string macro = "#define KS_SWIZZLES";
  for (const auto& [name, lanes] : used) macro += fmt::format(" KS_SWIZZLE({}, {})", name, lanes);
  return macro + "\n";
}

}  // namespace kernsmith::source
