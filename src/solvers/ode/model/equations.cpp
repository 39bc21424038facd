// Models as text: rates, reactions, values and events, one to a line.
#include <algorithm>
#include <charconv>
#include <utility>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "formula/lines.hpp"
#include "formula/terms.hpp"
#include "solvers/ode/model/system.hpp"

namespace kernsmith::ode {
namespace {

using formula::Expression;

bool is_noise(std::string_view name) { return name == "xi" || name.starts_with("xi_"); }

class EquationReader {
 public:
  explicit EquationReader(System& system) : system_(system) {}

  // Twice over the lines: first for the names that they define, and then for their formulas.
  void read(std::string_view text) {
    const std::vector<formula::Line> lines = formula::logical_lines(text);
    for (const bool pass : {false, true}) {
      has_names_ = pass;
      for (const formula::Line& line : lines) formula::on_line(line, [&] { read_line(line.text); });
    }
    finish();
  }

 private:
  struct Role {
    std::size_t position;
    bool has_rate = false, reacts = false, has_value = false, is_assigned = false, is_initial = false;
  };

  Role& role(std::string_view word) {
    const std::string name(trim(word));
    if (!formula::is_identifier(name)) fail<ArgumentError>("'{:.60}' is not a name", printable(name));
    if (name == "t" || name == "time") fail<ArgumentError>("{} is the time, and cannot be defined", name);
    const auto [place, is_new] = roles_.try_emplace(name);
    if (is_new) place->second.position = system_.add_named_variable(name, "parameter");
    return place->second;
  }

  Term meaning(const std::string& name, bool allows_noise) {
    if (const auto found = roles_.find(name); found != roles_.end())
      return system_.variables[found->second.position].self;
    if (name == "t" || name == "time") return system_.time;
    if (!is_noise(name)) return {};
    if (!allows_noise) fail<ArgumentError>("the noise {} can only stand in a rate, dx/dt = ...", name);
    Term& noise = noises_[name];
    if (!noise) system_.noises.push_back(noise = system_.graph.variable(name));
    return noise;
  }

  Term term(const Expression& expression, std::string_view text, bool allows_noise = false) {
    if (!has_names_) return {};
    return formula::term_of(expression, text, system_.graph,
                            {[&](const std::string& name) { return meaning(name, allows_noise); }});
  }
  Term term(std::string_view text, bool allows_noise = false) {
    return term(formula::parse_one(trim(text)), trim(text), allows_noise);
  }

  void read_line(std::string_view line) {
    if (line.starts_with("when ") || line.starts_with("when(")) return read_event(line.substr(4));
    if (line.find("->") != std::string_view::npos) return read_reaction(line);
    for (const std::string_view statement : split(line, ";")) {
      if (!trim(statement).empty()) read_definition(statement);
    }
  }

  void read_definition(std::string_view statement) {
    const std::size_t sign = statement.find('=');
    if (sign == std::string_view::npos) {
      fail<ArgumentError>("expected dx/dt = ..., x = ..., A + B -> C; rate, or when ...: x = ..., not '{:.60}'",
                          printable(statement));
    }
    const std::string left = replace_all(std::string(trim(statement.substr(0, sign))), " ", "");
    if (left.size() != trim(statement.substr(0, sign)).size() && left.find_first_of("/('") == std::string::npos)
      role(statement.substr(0, sign));
    const bool is_primed = left.ends_with('\''), is_initial = left.ends_with("(0)");
    const bool is_rate = is_primed || (left.starts_with('d') && left.ends_with("/dt"));
    const std::string name = is_primed    ? left.substr(0, left.size() - 1)
                             : is_rate    ? left.substr(1, left.size() - 4)
                             : is_initial ? left.substr(0, left.size() - 3)
                                          : left;
    Role& own = role(name);
    if (std::exchange(is_rate ? own.has_rate : own.has_value, true) && !has_names_)
      fail<ArgumentError>("{} already has a {}", name, is_rate ? "rate" : "value");
    own.is_initial |= is_initial;
    const Term value = term(statement.substr(sign + 1), is_rate);
    Variable& variable = system_.variables[own.position];
    const bool changes = own.has_rate || own.reacts || own.is_assigned || own.is_initial;
    (is_rate ? variable.rate : !has_names_ || changes ? variable.start : variable.rule) = value;
  }

  // Such as "2 A + B", or nothing.
  void read_side(std::string_view side, double sign, Reaction& reaction) {
    if (trim(side).empty() || trim(side) == "0") return;
    for (std::size_t at = 0; at <= side.size();) {
      const std::size_t end = std::min(side.find('+', at), side.size());
      const std::string_view piece = trim(side.substr(at, end - at));
      const std::size_t digits = std::min(piece.find_first_not_of("0123456789."), piece.size());
      double count = 1;
      if (digits > 0 && std::from_chars(piece.begin(), piece.begin() + digits, count).ptr != piece.begin() + digits)
        fail<ArgumentError>("'{:.60}' is not a count and a name", printable(piece));
      const std::string_view name = trim(piece.substr(digits));
      Role& own = role(digits > 0 && name.starts_with('*') ? name.substr(1) : name);
      own.reacts = true;
      const auto known = std::ranges::find(reaction.changes, own.position, &Change::variable);
      if (known != reaction.changes.end()) {
        known->value = known->value + sign * count;
      } else {
        reaction.changes.push_back({own.position, system_.graph.constant(sign * count)});
      }
      at = end + 1;
    }
  }

  void read_reaction(std::string_view line) {
    const std::size_t arrow = line.find("->"), end = line.find(';', arrow);
    if (end == std::string_view::npos) fail<ArgumentError>("a reaction needs its rate, as in A + B -> C; k*A*B");
    Reaction reaction{term(line.substr(end + 1)), arrow > 0 && line[arrow - 1] == '<'};
    read_side(line.substr(0, arrow - reaction.is_reversible), -1, reaction);
    read_side(line.substr(arrow + 2, end - arrow - 2), 1, reaction);
    if (has_names_) system_.reactions.push_back(std::move(reaction));
  }

  void read_event(std::string_view line) {
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos) fail<ArgumentError>("an event needs a colon, as in when x > 1: x = 0");
    Event event{
        .trigger = term(line.substr(0, colon)), .is_true_before_start = false, .takes_values_when_triggered = false};
    const std::string_view text = trim(line.substr(colon + 1));
    for (const Expression& statement : formula::parse(text)) {
      if (statement.kind != Expression::Kind::Assignment || statement.operands[0].kind != Expression::Kind::Name)
        throw ArgumentError(formula::point_at(text, statement.offset, "expected an assignment, such as x = 0"));
      Role& own = role(statement.operands[0].text);
      own.is_assigned = true;
      if (std::ranges::count(event.assignments, own.position, &Change::variable) > 0)
        fail<ArgumentError>("the event sets {} twice", statement.operands[0].text);
      Term value = term(statement.operands[1], text);
      if (value && !statement.text.empty())
        value = formula::call_named(statement.text, {system_.variables[own.position].self, value});
      event.assignments.push_back({own.position, value});
    }
    if (has_names_) system_.events.push_back(std::move(event));
  }

  void finish() {
    for (const auto& [name, own] : roles_) {
      if (own.has_rate && own.reacts) fail<ArgumentError>("{} has a rate of its own, and is in a reaction too", name);
      const Term rule = system_.variables[own.position].rule;
      if (own.has_rate || own.reacts || own.is_assigned) system_.entries[own.position].kind = "variable";
      if (rule && !rule.is_constant()) system_.entries[own.position].kind = "formula";
    }
    system_.sum_reactions();
    system_.select_what_changes();
    if (system_.default_selection.empty()) fail<ArgumentError>("nothing in it changes; give a rate, as dx/dt = -x");
  }

  System& system_;
  std::map<std::string, Role> roles_;
  std::map<std::string, Term> noises_;
  bool has_names_ = false;
};

}  // namespace

void read_equations(std::string_view text, System& system) { EquationReader(system).read(text); }

}  // namespace kernsmith::ode
