#include <algorithm>
#include <cmath>
#include <kernsmith/solvers/ode/model.hpp>
#include <mutex>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "formula/lines.hpp"
#include "solvers/common/reals.hpp"
#include "solvers/ode/run/collector.hpp"

namespace kernsmith::ode {

using detail::ModelState;

#ifndef KERNSMITH_HAS_SBML
void read_sbml(const std::string&, System&) {
  fail<UnsupportedError>("this kernsmith was built without libSBML; install Debian's libsbml5-dev and build it again");
}
#endif

struct detail::ModelState {
  std::string text, name;
  std::vector<std::string> default_selection = {};
  std::mutex mutex = {};
  std::unique_ptr<System> system = {};
  std::map<Request, std::shared_ptr<const Code>> codes = {};

  void read() {
    auto fresh = std::make_unique<System>();
    formula::in_place(name, [&] {
      if (trim(text).empty()) fail<ArgumentError>("it is empty");
      if (trim(text).starts_with('<')) return read_sbml(text, *fresh);
      if (text.find('\0') != std::string::npos) fail<ArgumentError>("it is not text; unpack it if it is an archive");
      if (text.find("__device__") != std::string::npos) return read_cuda(text, *fresh);
      read_equations(text, *fresh);
    });
    // This finds circles, and a model that is too large, before anything is simulated.
    formula::in_place(name, [&] { default_values(*fresh); });
    system = std::move(fresh);
  }

  // A graph only grows, so after many requests the model starts again from its text.
  std::shared_ptr<const Code> code_for(const Request& request) {
    const std::scoped_lock lock(mutex);
    if (const auto found = codes.find(request); found != codes.end()) return found->second;
    if (codes.size() >= 64 || system->graph.size() > formula::Graph::max_terms / 4) codes.clear(), read();
    auto code = std::make_shared<const Code>(generate(*system, request, name));
    return codes[request] = std::move(code);
  }
};

Model::Model(std::string text, std::string name) {
  constexpr std::size_t most_bytes = 64 << 20;
  if (text.size() > most_bytes) fail<ArgumentError>("{}: a model may have {} at most", name, format_bytes(most_bytes));
  state_ = std::make_shared<ModelState>();
  state_->text = normalize_text(std::move(text)), state_->name = std::move(name);
  state_->read();
  state_->default_selection = state_->system->default_selection;
}

Model load(const std::string& path) {
  try {
    return Model(read_text_file(path), path);
  } catch (const ArgumentError& error) {
    throw FileError(error.what());
  }
}

const std::string& Model::text() const { return state_->text; }
const std::string& Model::name() const { return state_->name; }
const std::vector<std::string>& Model::default_selection() const { return state_->default_selection; }

std::vector<Symbol> Model::symbols() const {
  const std::scoped_lock lock(state_->mutex);
  System& system = *state_->system;
  Terms readings, rules;
  for (const Entry& entry : system.entries) {
    readings.push_back(entry.reading);
    rules.push_back(entry.variable ? system.variables[*entry.variable].rule : Term());
  }
  readings = formula::substitute(readings, default_values(system));
  rules = formula::substitute(rules, resolved_rules(system));
  const std::set<Term> changing = formula::dependents(rules, changing_variables(system));
  std::vector<Symbol> symbols;
  for (std::size_t i = 0; i < readings.size(); ++i) {
    const Entry& entry = system.entries[i];
    symbols.push_back({entry.name, entry.kind, readings[i].is_constant() ? readings[i].value() : NAN,
                       entry.variable && !changing.contains(rules[i])});
  }
  return symbols;
}

Result Model::simulate(const Options& options, const Sweep& sweep) const {
  const Device device = solvers::device_for(options.device, options.dtype);
  const Job job = (std::scoped_lock(state_->mutex), Job(*state_->system, options, sweep));
  std::shared_ptr<const Code> code;
  return run_sweep(job, text(), device, [&] {
    solvers::check_precision(options.dtype, device);
    code = state_->code_for(job.request);
    return Solver(job, *code, device);
  });
}

}  // namespace kernsmith::ode
