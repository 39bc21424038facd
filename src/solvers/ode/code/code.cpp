#include "solvers/ode/code/code.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/common/programs.hpp"
#include "solvers/ode/code/jacobian.hpp"
#include "solvers/ode/code/jumps.hpp"

namespace kernsmith::ode {
namespace {

using formula::Store;

// Beyond these a run's vectors do not fit registers, and unrolling only makes the compiler slow.
constexpr std::size_t most_small_states = 24, most_small_operations = 1200;
constexpr double most_small_products = 2000;
// A Jacobian with more entries would take minutes to compile, and is found by differences.
constexpr std::size_t most_symbolic_entries = 5000;

constexpr std::string_view at_a_point = "real t, const KS_REALS y, const KS_REALS p";

std::vector<Store> stores_of(const Terms& terms, std::string_view pattern, std::size_t first = 0) {
  std::vector<Store> stores;
  stores.reserve(terms.size());
  for (const Term term : terms) stores.push_back({fmt::format(fmt::runtime(pattern), first++), term});
  return stores;
}

void note_places(formula::Places& places, const Terms& terms, std::string_view pattern, std::size_t first = 0) {
  for (const Store& store : stores_of(terms, pattern, first)) places[store.value] = store.place;
}

// The user's macros end with the user's text.
std::string quoted_source(const std::string& source, const std::string& name) {
  std::string text =
      fmt::format("#line 1 \"{}\"\n{}\n\n", replace_all(replace_all(printable(name), "\\", "/"), "\"", "'"), source);
  for (const std::string_view line : split(source, "\n")) {
    const std::vector<std::string_view> words = split(line, "# \t(");
    if (trim(line).starts_with('#') && words.size() > 1 && words[0] == "define")
      text += fmt::format("#undef {}\n", words[1]);
  }
  return text;
}

class Generator {
 public:
  Generator(System& system, const Request& request)
      : system_(system), request_(request), problem_(system, request), varying_(problem_.time_and_states()) {
    varying_.insert(varying_.end(), problem_.noises.begin(), problem_.noises.end());
    problem_.rates = formula::gather_factors(problem_.rates, varying_);
    for (const Channel& channel : problem_.channels) propensities_.push_back(channel.rate);
    if (request.method == Method::Auto || request.method == Method::Stiff) linearize();
    find_constants();
  }

  Code code(const std::string& name) const {
    const auto states = std::ssize(problem_.states), events = std::ssize(problem_.happenings);
    Terms timed = problem_.rates;
    for (const Happening& happening : problem_.happenings) timed.push_back(happening.trigger);
    Code code{.method = request_.method, .table = sparsity_.table()};
    code.is_timed = !system_.source.empty() || formula::depends_on(timed, {problem_.time});
    code.saved = 6 + states + 3 * events + std::ssize(problem_.kept);
    const auto entries = std::ssize(sparsity_.columns), channels = std::ssize(propensities_);
    code.work = !is_large() ? 0
                            : 14 * states + std::ssize(constants_) + 3 * events + entries + channels +
                                  std::ssize(problem_.noises);
    code.model =
        formula::emit_prelude(request_.dtype == DType::Float64, false) + sizes(code.work) +
        solvers::source_files({"base/philox.h", "common/random.h", "ode/kernels/status.h", "ode/kernels/storage.h"}) +
        (system_.source.empty() ? "" : quoted_source(system_.source, name)) + "#line 1 \"<generated>\"\n" + starts() +
        rates() + reactions() + events_text() + abrupt() +
        at_point("ks_read", "KS_GLOBAL real* out", stores_of(problem_.readings, "out[{}]")) +
        at_point("ks_floors", "KS_REALS out", stores_of(problem_.floors, "KS_AT(out, {})"));
    if (!has_differences_)
      code.jacobian = at_point("ks_minus_jacobian", "KS_REALS lu, KS_REALS drift, real* stiffness", jacobian_);
    if (!is_large()) code.jacobian += unrolled_elimination(sparsity_);
    return code;
  }

 private:
  void linearize() {
    has_differences_ = !system_.source.empty();
    sparsity_ = order_states(problem_, has_differences_);
    if (!has_differences_ && sparsity_.nonzeros > most_symbolic_entries)
      sparsity_ = order_states(problem_, has_differences_ = true);
    if (!has_differences_) jacobian_ = jacobian_stores(problem_, sparsity_);
  }

  // What the steps need and only events change is worked out once, behind the variables that are kept.
  void find_constants() {
    Terms hot = problem_.rates;
    for (const Terms* more : {&propensities_, &problem_.floors}) hot.insert(hot.end(), more->begin(), more->end());
    constants_ = problem_.kept;
    for (const Term term : formula::invariants(hot, varying_)) {
      if (term.op() != Op::Variable) constants_.push_back(term);
    }
    operations_ = formula::dependents(hot, varying_).size();
    places_[problem_.time] = "t";
    note_places(places_, problem_.states, "KS_AT(y, {})");
    note_places(places_, constants_, "KS_AT(p, {})");
    note_places(places_, problem_.noises, "KS_AT(noises, {})");
  }

  bool is_large() const {
    return problem_.states.size() > most_small_states || sparsity_.products > most_small_products ||
           operations_ + 10 * problem_.happenings.size() > most_small_operations;
  }

  std::string sizes(std::int64_t work) const {
    std::size_t held = 0;
    for (const Happening& happening : problem_.happenings) held += happening.held.size();
    const bool is_timed = !system_.source.empty() || formula::depends_on(problem_.rates, {problem_.time});
    const double cost = 20 + static_cast<double>(operations_ + 5 * problem_.states.size()) + sparsity_.products / 4;
    std::string text;
    for (const auto& [macro, value] : std::initializer_list<std::pair<std::string_view, std::size_t>>{
             {"STATES", problem_.states.size()},
             {"INPUTS", problem_.inputs.size()},
             {"KEPT", problem_.kept.size()},
             {"CONSTANTS", constants_.size()},
             {"SELECTED", problem_.readings.size()},
             {"EVENTS", problem_.happenings.size()},
             {"HELD", held},
             {"CLOCKS", problem_.clocks.size()},
             {"ROOTS", problem_.roots.size()},
             {"CHANNELS", propensities_.size()},
             {"NOISES", problem_.noises.size()},
             {"ENTRIES", sparsity_.columns.size()},
             {"WORK", work},
             {"LARGE", is_large()},
             {"DIFFERENCES", has_differences_},
             {"IS_TIMED", is_timed},
             {"SWITCHES", request_.method == Method::Auto},
             {"BUDGET", std::clamp<long>(std::lround(4e5 / cost), 16, 4096)}})
      text += fmt::format("#define KS_{} {}\n", macro, value);
    return text;
  }

  static std::string function(std::string_view name, std::string_view parameters, std::string_view body) {
    return fmt::format("KS_FUNCTION void {}({}) {{\n{}}}\n", name, parameters, body);
  }

  std::string at_point(std::string_view name, std::string_view outputs, const std::vector<Store>& stores) const {
    return function(name, fmt::format("{}, {}", at_a_point, outputs), formula::emit(stores, places_));
  }

  std::string starts() const {
    const auto states = std::ssize(problem_.states), kept = std::ssize(problem_.kept);
    formula::Places inputs{{problem_.time, "t"}}, known;
    note_places(inputs, problem_.inputs, "inputs[{}]");
    note_places(known, problem_.kept, "KS_AT(p, {})");
    std::vector<Store> stores = stores_of({problem_.starts.begin(), problem_.starts.begin() + states}, "KS_AT(y, {})");
    for (Store& store : stores_of({problem_.starts.begin() + states, problem_.starts.end()}, "KS_AT(p, {})"))
      stores.push_back(std::move(store));
    const Terms derived(constants_.begin() + kept, constants_.end());
    return function("ks_start", "real t, KS_GLOBAL const real* inputs, KS_REALS y, KS_REALS p",
                    formula::emit(stores, inputs)) +
           function("ks_derive", "KS_REALS p", formula::emit(stores_of(derived, "KS_AT(p, {})", kept), known));
  }

  std::string rates() const {
    const std::vector<Store> stores = stores_of(problem_.rates, "KS_AT(out, {})");
    if (request_.method == Method::Gillespie) return {};
    if (request_.method == Method::EulerMaruyama)
      return at_point("ks_noisy_rates", "const KS_REALS noises, KS_REALS out", stores);
    if (system_.source.empty()) return at_point("ks_rates", "KS_REALS out", stores);
    // An index that is a little too large reads NaN, and fails the run.
    return function(
        "ks_rates", fmt::format("{}, KS_REALS out", at_a_point),
        fmt::format("  real states[KS_STATES + 4], rates[KS_STATES + 4], given[{0} + 4];\n{1}"
                    "  KS_EACH(i, 4) states[KS_STATES + i] = given[{0} + i] = (real)NAN;\n"
                    "  KS_EACH(i, KS_STATES) states[i] = KS_AT(y, i), rates[i] = (real)NAN;\n"
                    "  rhs(t, states, given, rates);\n  KS_EACH(i, KS_STATES) KS_AT(out, i) = rates[i];\n",
                    problem_.arguments.size(), formula::emit(stores_of(problem_.arguments, "given[{}]"), places_)));
  }

  std::string abrupt() const {
    const std::vector<bool> all = abrupt_states(problem_);
    std::string test = system_.source.empty() ? "false" : "true";
    for (std::size_t i = 0; i < all.size(); ++i) test += all[i] ? fmt::format(" || i == {}", i) : "";
    return fmt::format("KS_INLINE bool ks_is_abrupt(int i) {{ return {}; }}\n", test);
  }

  std::string reactions() const {
    formula::Places places = places_;
    formula::Bindings sums;
    for (std::size_t c = 0; c < problem_.channels.size(); ++c) {
      const Term turns = system_.graph.variable("turns");
      places[turns] = fmt::format("KS_AT(turns, {})", c);
      for (const auto& [state, change] : problem_.channels[c].changes)
        sums[state] = (sums.contains(state) ? sums[state] : state) + change * turns;
    }
    std::vector<Store> stores;
    for (const auto& [state, sum] : sums) stores.push_back({places.at(state), sum});
    return at_point("ks_propensities", "KS_REALS out", stores_of(propensities_, "KS_AT(out, {})")) +
           function("ks_react", "real t, KS_REALS y, const KS_REALS p, const KS_REALS turns",
                    formula::emit(stores, places));
  }

  std::string events_text() const {
    Terms triggers, priorities;
    std::string flags, holds, assignments;
    formula::Places places = places_;
    std::size_t held = 0;
    for (const Happening& each : problem_.happenings) {
      const Event& event = *each.event;
      const auto add_case = [&](std::string& cases, const std::vector<Store>& stores) {
        cases += fmt::format("  if (event == {}) {{\n{}  }}\n", triggers.size(), formula::emit(stores, places));
      };
      note_places(places, each.held, "held[{}]", held);
      add_case(holds, stores_of(each.values, "held[{}]", held));
      std::vector<Store> stores(each.targets.size());
      for (std::size_t i = 0; i < stores.size(); ++i) stores[i] = {places.at(each.targets[i]), each.results[i]};
      add_case(assignments, stores);
      flags +=
          fmt::format("  if (event == {}) return {};\n", triggers.size(),
                      event.is_true_before_start + 2 * event.is_persistent + 4 * event.takes_values_when_triggered +
                          8 * event.is_constraint + 16 * static_cast<bool>(each.priority));
      held += each.held.size();
      triggers.push_back(each.trigger);
      priorities.push_back(each.priority ? each.priority : system_.graph.constant(-INFINITY));
    }
    return "#define KS_STARTS_TRUE 1\n#define KS_IS_PERSISTENT 2\n#define KS_HOLDS_EARLY 4\n#define KS_IS_CONSTRAINT "
           "8\n"
           "#define KS_HAS_PRIORITY 16\nKS_FUNCTION int ks_event_flags(int event) {\n" +
           flags + "  return 0;\n}\n" + at_point("ks_triggers", "real* out", stores_of(triggers, "out[{}]")) +
           at_point("ks_priorities", "real* out", stores_of(priorities, "out[{}]")) +
           at_point("ks_clocks", "real* out", stores_of(problem_.clocks, "out[{}]")) +
           at_point("ks_roots", "real* out", stores_of(problem_.roots, "out[{}]")) +
           function("ks_hold", fmt::format("int event, {}, real* held", at_a_point), holds) +
           function("ks_assign", "int event, real t, KS_REALS y, KS_REALS p, const real* held", assignments);
  }

  System& system_;
  const Request& request_;
  Problem problem_;
  Terms varying_, propensities_, constants_;
  Sparsity sparsity_;
  std::vector<Store> jacobian_;
  formula::Places places_;
  std::size_t operations_ = 0;
  bool has_differences_ = false;
};

}  // namespace

std::string Code::source(bool is_stiff, int block, int stride) const {
  const auto files = [](std::vector<std::string> names) {
    for (std::string& name : names) name.insert(0, "ode/kernels/");
    return solvers::source_files(names);
  };
  const std::string own = method == Method::Gillespie       ? files({"gillespie.h"})
                          : method == Method::EulerMaruyama ? files({"euler_maruyama.h"})
                          : is_stiff                        ? files({"stages.h", "linear.h", "stiff.h", "adaptive.h"})
                                                            : files({"stages.h", "explicit.h", "adaptive.h"});
  return fmt::format("#define KS_BLOCK {}\n#define KS_STRIDE {}\n", block, stride) + model +
         (is_stiff ? jacobian : "") + files({"run.h", "events.h"}) + own + files({"entry.cu"});
}

Code generate(System& system, const Request& request, const std::string& name) {
  return Generator(system, request).code(name);
}

}  // namespace kernsmith::ode
