#include "solvers/neurons/language/declarations.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "formula/lines.hpp"
#include "solvers/neurons/language/typed.hpp"

namespace kernsmith::neurons {
namespace {

void read_flag(std::string_view text, Declaration& own) {
  const std::string flag = join(split(text, " \t"), " ");
  const bool is_parameter = own.kind == Declaration::Parameter, is_formula = own.kind == Declaration::Subexpression;
  if (flag == "unless refractory" && own.kind == Declaration::Differential) {
    own.unless_refractory = true;
  } else if (flag == "constant" && is_parameter) {
    own.is_constant = true;
  } else if (flag == "shared" && (is_parameter || is_formula)) {
    own.is_shared = true;
  } else if (flag == "constant over dt" && is_formula) {
    own.is_held = true;
  } else if (flag == "linked" || flag == "summed" || flag == "event-driven" || flag == "clock-driven") {
    fail<UnsupportedError>("the flag ({}) is not supported", flag);
  } else {
    fail<ArgumentError>("({:.60}) is no flag for this kind of equation", printable(flag));
  }
}

// Such as "volt (unless refractory)" or "amp / (metre**2)".
void read_unit_and_flags(std::string_view text, Declaration& own) {
  const std::size_t open = text.rfind('(');
  const std::string_view before = trim(text.substr(0, open));
  if (open != std::string_view::npos && text.ends_with(')') && !before.empty() &&
      std::string_view("*/(").find(before.back()) == std::string_view::npos) {
    for (const std::string_view flag : split(text.substr(open + 1, text.size() - open - 2), ",")) read_flag(flag, own);
    text = before;
  }
  if (own.is_shared && own.is_held) fail<UnsupportedError>("(shared, constant over dt) is not supported");
  if (text == "boolean" || text == "integer") {
    if (own.kind == Declaration::Differential) fail<ArgumentError>("a differential equation cannot be {}", text);
    own.type = text == "boolean" ? Declaration::Boolean : Declaration::Integer;
    return;
  }
  const Quantity unit = quantity_of(text, {});
  if (std::abs(unit.value - 1) > 1e-12)
    fail<ArgumentError>("values are kept in SI units, so write {} for '{}'", describe(unit.dimension), printable(text));
  own.dimension = unit.dimension;
}

Declaration declaration_of(std::string_view text) {
  const std::size_t colon = text.find(':'), sign = std::min(text.find('='), colon);
  std::string left(trim(text.substr(0, sign)));
  Declaration own{.name = left, .kind = sign == colon ? Declaration::Parameter : Declaration::Subexpression};
  std::erase(left, ' ');
  if (sign != colon && left.starts_with('d') && left.ends_with("/dt"))
    own.name = left.substr(1, left.size() - 4), own.kind = Declaration::Differential;
  if (!formula::is_identifier(own.name))
    fail<ArgumentError>("expected dx/dt = ... : unit, x = ... : unit or x : unit, not '{:.60}'", printable(trim(text)));
  const std::vector<std::string_view> reserved = split("t dt i j N xi lastspike not_refractory pi inf True False", " ");
  if (std::ranges::count(reserved, own.name) > 0 || units().contains(own.name) || own.name.starts_with('_') ||
      own.name.starts_with("xi_") || own.name.ends_with("_pre") || own.name.ends_with("_post"))
    fail<ArgumentError>("the name {} is taken", own.name);
  if (sign != colon) own.formula = trim(text.substr(sign + 1, colon - sign - 1));
  read_unit_and_flags(trim(text.substr(colon + 1)), own);
  return own;
}

}  // namespace

std::vector<Declaration> read_declarations(std::string_view text) {
  constexpr std::size_t most = 1000;
  std::vector<Declaration> all;
  std::string pending;
  const auto refuse_pending = [&] {
    fail<ArgumentError>("'{:.60}' needs a unit, as in x : volt or x : 1", printable(trim(pending)));
  };
  for (const formula::Line& line : formula::logical_lines(normalize_text(std::string(text)))) {
    const std::size_t sign = line.text.find_first_of("=:");
    const bool starts_anew = sign != std::string::npos && line.text[sign] == '=' && line.text[sign + 1] != '=' &&
                             line.text.find_first_of("<>!") > sign;
    if (!pending.empty() && starts_anew) refuse_pending();
    pending += " " + line.text;
    if (line.text.find(':') == std::string::npos) continue;
    Declaration own = declaration_of(pending);
    if (std::ranges::count(all, own.name, &Declaration::name) > 0) fail<ArgumentError>("{} is defined twice", own.name);
    if (all.size() == most) fail<ArgumentError>("a model may have {} equations at most", most);
    all.push_back(std::move(own));
    pending.clear();
  }
  if (!pending.empty()) refuse_pending();
  return all;
}

}  // namespace kernsmith::neurons
