#include "formula/emit.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/embedded.hpp"
#include "base/errors.hpp"

namespace kernsmith::formula {
namespace {

std::string literal_of(double value) {
  if (std::isnan(value)) return "((real)NAN)";
  if (std::isinf(value)) return value > 0 ? "((real)INFINITY)" : "((real)-INFINITY)";
  std::string digits = fmt::format("{}", value);
  if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
  return fmt::format("((real){})", digits);
}

}  // namespace

// Each value is worked out just before its store, which keeps few alive at once.
std::string emit(const std::vector<Store>& stores, const Places& known) {
  std::set<std::string_view> sources;
  for (const auto& [term, place] : known) sources.insert(place);
  Places names;
  std::string code, last;
  int count = 0;
  const auto declare = [&](Term term, const std::string& value) {
    code += fmt::format("  const real v{} = {};\n", count, value);
    names[term] = fmt::format("v{}", count++);
  };
  for (const auto& [place, value] : stores) {
    for (Terms path{value}; !path.empty();) {
      const Term term = path.back();
      if (names.contains(term)) {
        path.pop_back();
      } else if (term.is_constant()) {
        names[term] = literal_of(term.value());
      } else if (term.op() == Op::Variable || known.contains(term)) {
        declare(term, known.at(term));
      } else {
        std::array<std::string, 3> operands;
        for (int i = term.arity() - 1; i >= 0; --i) {
          if (const auto found = names.find(term[i]); found != names.end()) {
            operands[i] = found->second;
          } else {
            path.push_back(term[i]);
          }
        }
        if (path.back() == term)
          declare(term, fmt::format(fmt::runtime(operation_of(term.op()).code), operands[0], operands[1], operands[2]));
      }
    }
    (sources.contains(place) ? last : code) += fmt::format("  {} = {};\n", place, names.at(value));
  }
  return code + last;
}

std::string emit_prelude(bool is_double, bool is_quick) {
  return fmt::format("typedef {} real;\n#define KS_DOUBLE {:d}\n#define KS_QUICK {:d}\n{}",
                     is_double ? "double" : "float", is_double, is_quick, embedded_file("formula/functions.h"));
}

Evaluator::Evaluator(const Terms& results, const Terms& variables)
    : cells_(variables.size()), results_(results.size()) {
  std::map<Term, std::size_t> cells;
  for (std::size_t i = 0; i < variables.size(); ++i) cells[variables[i]] = i;
  for (const Term term : parts_of(results)) {
    if (term.op() == Op::Variable) continue;
    Step step{operation_of(term.op()).apply, {}, cells[term] = cells_.size()};
    cells_.push_back(term.is_constant() ? term.value() : 0);
    for (int i = 0; i < term.arity(); ++i) step.from[i] = cells.at(term[i]);
    if (!term.is_constant()) steps_.push_back(step);
  }
  for (const Term result : results) result_cells_.push_back(cells.at(result));
}

std::span<const double> Evaluator::operator()(std::span<const double> values) {
  std::ranges::copy(values, cells_.begin());
  for (const Step& step : steps_)
    cells_[step.to] = step.apply(cells_[step.from[0]], cells_[step.from[1]], cells_[step.from[2]]);
  for (std::size_t i = 0; i < results_.size(); ++i) results_[i] = cells_[result_cells_[i]];
  return results_;
}

}  // namespace kernsmith::formula
