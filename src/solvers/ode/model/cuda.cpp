// A right-hand side in CUDA, whose comments name its states and parameters.
#include <set>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "formula/terms.hpp"
#include "solvers/ode/model/system.hpp"

namespace kernsmith::ode {
namespace {

void declare_all(std::string_view list, bool are_states, std::set<std::string>& names, System& system) {
  for (const std::string_view piece : split(list, ",")) {
    const std::size_t sign = std::min(piece.find('='), piece.size());
    const std::string name(trim(piece.substr(0, sign)));
    if (!formula::is_identifier(name)) fail<ArgumentError>("'{:.60}' is not NAME or NAME = VALUE", printable(piece));
    if (!names.insert(name).second) fail<ArgumentError>("{} is declared twice", name);
    Variable& variable = system.variables[system.add_named_variable(name, are_states ? "variable" : "parameter")];
    if (are_states) variable.rate = system.graph.constant(0);
    if (sign == piece.size()) continue;
    const std::string_view value = trim(piece.substr(sign + 1));
    variable.start =
        formula::term_of(formula::parse_one(value), value, system.graph, {[](const std::string&) { return Term(); }});
  }
}

}  // namespace

void read_cuda(const std::string& text, System& system) {
  std::set<std::string> names;
  for (const std::string_view line : split(text, "\n")) {
    if (!trim(line).starts_with("//")) continue;
    const std::string_view comment = trim(trim(line).substr(2));
    for (const std::string_view heading : {"states:", "parameters:"}) {
      if (comment.starts_with(heading))
        declare_all(comment.substr(heading.size()), heading == "states:", names, system);
    }
  }
  system.select_what_changes();
  if (system.default_selection.empty() || text.find("rhs") == std::string::npos) {
    fail<ArgumentError>(
        "CUDA source needs comments such as \"// states: x = 1, y = 0\" and \"// parameters: k = 2\", and a function\n"
        "  __device__ void rhs(real t, const real* y, const real* p, real* dydt)");
  }
  system.source = text;
}

}  // namespace kernsmith::ode
