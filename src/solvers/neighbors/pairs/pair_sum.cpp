#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/common/programs.hpp"
#include "solvers/neighbors/kernels.hpp"
#include "solvers/neighbors/pairing.hpp"
#include "solvers/neighbors/pairs/code.hpp"

namespace kernsmith::neighbors {
namespace detail {

struct PairSumState {
  PairCode code;
  KernelFamily family;
};

}  // namespace detail

namespace {

using detail::PairCode;
using detail::Pairing;
using detail::Rules;

struct Smoothing {
  const char* name;
  int support;  ///< In units of h.
};
constexpr Smoothing smoothings[] = {{"cubic_spline", 2}, {"quintic_spline", 3}, {"gaussian", 3},
                                    {"wendland_c2", 2},  {"wendland_c4", 2},    {"wendland_c6", 2}};

// A function of the user's takes the place of the one with its name.
std::string smoothing_functions(const PairCode& code) {
  std::string hide;
  std::string show;
  for (const Smoothing& each : smoothings) {
    for (const std::string& name : {std::string(each.name), each.name + std::string("_gradient")}) {
      if (!code.taken.contains(name)) continue;
      hide += fmt::format("#define {0} ks_{0}\n", name);
      show += fmt::format("#undef {}\n", name);
    }
  }
  return "#line 1 \"<kernsmith>\"\n" + hide + solvers::source_files({"neighbors/kernels/smoothing.h"}) + show;
}

Value::Mapping offer(const PairCode& code, const std::vector<std::pair<const char*, const char*>>& variables) {
  Value::Mapping offered;
  for (const auto& [name, value] : variables) {
    if (!code.taken.contains(name)) offered.emplace_back(name, value);
  }
  return offered;
}

// A set with no reach takes the h of the other particle.
Values offered_variables(const PairCode& code, const Pairing& pairing) {
  const bool i_has_h = pairing.queries.rules.reach != Rules::Reach::None;
  const bool j_has_h = pairing.sources.rules.reach != Rules::Reach::None;
  const char* h_j = j_has_h ? "ks_h_j" : "ks_h_i";
  Value::Mapping of_pair = offer(code, {{"dx", "ks_d[0]"},
                                        {"dy", "ks_d[1]"},
                                        {"dz", "ks_d[2]"},
                                        {"r2", "ks_r2"},
                                        {"r", "ks_root_of(ks_r2)"},
                                        {"h_j", h_j},
                                        {"h_ij", i_has_h && j_has_h ? "(ks_h_i + ks_h_j) / 2" : h_j}});
  Value::Mapping of_query = offer(code, {{"h_i", i_has_h ? "ks_h_i" : "ks_h_j"}});
  if (!i_has_h) of_pair.insert(of_pair.end(), of_query.begin(), of_query.end()), of_query.clear();
  return {{"of_query", of_query}, {"of_pair", of_pair}};
}

void check_support(const PairCode& code, const Pairing& pairing) {
  const bool uses_h = code.used.contains("h_i") || code.used.contains("h_j") || code.used.contains("h_ij");
  for (const Smoothing& each : smoothings) {
    const std::string name = each.name;
    const auto is_among = [&](const auto& names) { return names.contains(name) || names.contains(name + "_gradient"); };
    if (code.taken.contains(name) || !is_among(code.used)) continue;
    for (const auto& [tree, whose] :
         {std::pair{&pairing.sources, "index's"}, std::pair{&pairing.queries, "queries'"}}) {
      const Rules& rules = tree->rules;
      if (uses_h && is_among(code.called) && rules.scale < each.support * rules.h_unit * (1 - 1e-9))
        return warn(fmt::format("{}: {} reaches {} h, and the {} radius_scale is {:g}, so the sum may lack pairs",
                                code.name, name, each.support, whose, rules.scale / rules.h_unit));
      if (tree->reaches_round)
        return warn(
            fmt::format("{}: the {} reach is more than half a period of the box, and the sum has only the "
                        "nearest image of each particle",
                        code.name, whose));
    }
  }
}

bool overlap(const View& a, const View& b) {
  return a.buffer() == b.buffer() && a.offset() < b.offset() + b.nbytes() && b.offset() < a.offset() + a.nbytes();
}

void check_arrays(const PairCode& code, const std::vector<Parameter>& signature, std::span<const Argument> arguments,
                  const Pairing& pairing) {
  const auto is_array = [&](std::size_t k) { return arguments[k].kind() == Argument::Kind::View; };
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    const PairCode::Parameter& own = code.parameters[k];
    if (!is_array(k) && (own.is_for_queries || own.is_for_sources))
      fail<ArgumentError>("cannot launch '{}': '{}' needs an array, with an element for each particle", code.name,
                          own.name);
    if (!is_array(k)) continue;
    const View& view = arguments[k].as_view();
    const Parameter& type = signature[k];
    if (const Device& home = pairing.sources.rules.device; view.device() != home)
      fail<ArgumentError>("cannot launch '{}': '{}' is on {}, and the index is on {}", code.name, own.name,
                          view.device().id(), home.id());
    if (!view.is_contiguous())
      fail<ArgumentError>("cannot launch '{}': '{}' is not contiguous; pass a copy", code.name, own.name);
    const bool has_lanes = type.lanes != 1 && type.size != 0;
    const auto size = static_cast<std::int64_t>(has_lanes ? type.size : size_of(view.dtype()));
    if (type.dtype && *type.dtype != view.dtype() && !type.is_char)
      fail<ArgumentError>("cannot launch '{}': '{}' is {}, and got an array of {}", code.name, own.name,
                          type.type_name(), name_of(view.dtype()));
    for (const auto& [is_used, index, count] : {std::tuple{own.is_for_queries, 'i', pairing.queries.count},
                                                std::tuple{own.is_for_sources, 'j', pairing.sources.count}}) {
      if (is_used && view.nbytes() != count * size)
        fail<ArgumentError>("cannot launch '{0}': '{1}' has {2} elements, and is used as {1}[{3}] for {4} particles",
                            code.name, own.name, view.nbytes() / size, index, count);
    }
    for (std::size_t other = 0; other < arguments.size() && own.is_written; ++other) {
      const PairCode::Parameter& second = code.parameters[other];
      if (other == k || !is_array(other) || !overlap(view, arguments[other].as_view())) continue;
      const bool reads_own_element = !second.at_i || arguments[other].as_view().offset() == view.offset();
      if (second.is_written || second.elsewhere || !reads_own_element || (own.elsewhere && second.at_i))
        fail<ArgumentError>("cannot launch '{}': '{}' is written, and shares memory with '{}'; pass a copy", code.name,
                            own.name, second.name);
    }
  }
}

// The arrays that are used as x[j], in the order of the set's leaves.
std::vector<Array> copy_in_order(const detail::PairSumState& state, const Values& values,
                                 std::span<const Argument> arguments, const detail::Tree& set) {
  std::vector<Array> copies;
  std::vector<Argument> all;
  copies.reserve(arguments.size());
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    if (!state.code.parameters[k].at_j) continue;
    copies.push_back(empty_like(arguments[k].as_view()));
    all.insert(all.end(), {arguments[k], copies.back()});
  }
  if (copies.empty() || set.count == 0) return copies;
  all.emplace_back(set.order);
  Values own = values;
  own.erase("block_size");
  state.family.kernel("copies", own, set.rules.dtype).launch({.threads = set.count}, all);
  return copies;
}

}  // namespace

PairSum::PairSum(const std::string& parameters, const std::string& pair, const PairSumOptions& options) {
  const PairCode code(parameters, pair, options);
  Value::List list;
  for (const PairCode::Parameter& each : code.parameters) {
    list.emplace_back(Value::Mapping{{"name", each.name},
                                     {"declaration", each.declaration},
                                     {"type", each.type},
                                     {"is_written", each.is_written},
                                     {"at_i", each.is_held()},
                                     {"at_j", each.at_j}});
  }
  const Values fixed{{"parameters", list},
                     {"before", code.before},
                     {"pair", code.pair},
                     {"after", code.after},
                     {"smoothing", smoothing_functions(code)},
                     {"user_preamble", code.preamble},
                     {"user_values", Value::Mapping(options.values.begin(), options.values.end())}};
  const KernelFamily family(detail::family_source(), {.values = fixed,
                                                      .include_dirs = options.include_dirs,
                                                      .fast_math = options.fast_math,
                                                      .name = "<" + code.name + ">"});
  state_ = std::make_shared<detail::PairSumState>(detail::PairSumState{code, family});
}

void PairSum::launch(const Index& set, const Queries& queries, std::span<const Argument> arguments) const {
  const PairCode& code = state_->code;
  if (arguments.size() != code.parameters.size()) {
    std::vector<std::string> names;
    names.reserve(code.parameters.size());
    for (const PairCode::Parameter& each : code.parameters) names.push_back(each.name);
    fail<ArgumentError>("cannot launch '{}': after the index it takes {} arguments ({}), and got {}", code.name,
                        names.size(), join(names, ", "), arguments.size());
  }
  const Pairing pairing(set, queries);
  Values values = pairing.walk_values(detail::Pairing::Use::Sums);
  values.merge(detail::device_values(set.dtype(), set.device()));
  values.merge(offered_variables(code, pairing));
  const FamilyKernel kernel = state_->family.kernel("pair_sum", values, set.dtype());
  check_arrays(code, kernel.program().kernel("pair_sum", set.device()).parameters(), arguments, pairing);
  check_support(code, pairing);

  const std::vector<Array> copies = copy_in_order(*state_, values, arguments, pairing.sources);
  std::vector<Argument> all(arguments.begin(), arguments.end());
  all.insert(all.end(), copies.begin(), copies.end());
  all.insert(all.end(), {pairing.queries.rules.h_unit, pairing.sources.rules.h_unit});
  pairing.launch(kernel, all, pairing.leaves_in_block(), code.name);
}

}  // namespace kernsmith::neighbors
