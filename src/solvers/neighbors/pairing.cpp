#include "solvers/neighbors/pairing.hpp"

#include "base/errors.hpp"
#include "base/kernel_forms.hpp"
#include "base/text.hpp"

namespace kernsmith::neighbors::detail {
namespace {

// Launches stay short enough for a display's watchdog.
constexpr int leaves_in_launch = 1 << 17;

Tree query_tree(const Tree& sources, const Queries& asking) {
  if (const auto* set = std::get_if<Index>(&asking.data())) return tree_of(*set);
  const auto* given = std::get_if<Array>(&asking.data());
  if (given == nullptr) return sources;
  const Rules rules = sources.rules.without_reach();
  const Array points = take_points(*given, rules, "queries");
  Tree tree(rules, points.shape()[0]);
  try {
    tree.build(points, {}, true);
  } catch (const ArgumentError& error) {
    fail<ArgumentError>("among the queries, {}", error.what());
  }
  return tree;
}

std::string describe_space(const Rules& rules) {
  std::vector<std::string> periods;
  periods.reserve(rules.dimensions);
  for (int axis = 0; axis < rules.dimensions; ++axis) periods.push_back(fmt::format("{}", rules.periods[axis]));
  return fmt::format("{}-D {} on {} with {}", rules.dimensions, name_of(rules.dtype), rules.device.id(),
                     rules.is_periodic() ? "the box (" + join(periods, ", ") + ")" : "no box");
}

}  // namespace

Pairing::Pairing(const Index& set, const Queries& asking)
    : sources(tree_of(set)), queries(query_tree(sources, asking)) {
  const Rules& a = sources.rules;
  const Rules& b = queries.rules;
  if (a.device != b.device || a.dtype != b.dtype || a.dimensions != b.dimensions || a.periods != b.periods)
    fail<ArgumentError>("the index is {}, and that of the queries is {}", describe_space(a), describe_space(b));
}

Values Pairing::space_values() const {
  return {{"KS_DIM", sources.rules.dimensions}, {"KS_PERIODIC", int{sources.rules.is_periodic()}}};
}

int Pairing::leaves_in_block() const {
  const Device& device = sources.rules.device;
  return takes_gpu_form(device) && device.info().has_warps ? 2 : 1;
}

Values Pairing::walk_values(Use use) const {
  const Rules& rules = sources.rules;
  if (rules.reach == Rules::Reach::None && queries.rules.reach == Rules::Reach::None)
    fail<ArgumentError>("a search needs a radius or h");
  const bool is_gpu = takes_gpu_form(rules.device);
  Values values = space_values();
  values.insert({{"KS_VARIED", int{rules.reach == Rules::Reach::Varied}},
                 {"KS_QUERIES_VARIED", int{queries.rules.reach == Rules::Reach::Varied}},
                 {"KS_COUNTS", int{use == Use::Counts}},
                 {"KS_ROOM", !is_gpu             ? 4096
                             : use == Use::Lists ? 192
                                                 : 256},
                 {"block_size", is_gpu ? 32 * leaves_in_block() : 1}});
  return values;
}

void Pairing::launch(const FamilyKernel& kernel, std::vector<Argument> arguments, int leaves,
                     std::string_view label) const {
  for (const Tree* tree : {&queries, &sources})
    arguments.insert(arguments.end(),
                     {tree->count, tree->leaves, tree->nodes, tree->given, tree->order, tree->rules.scale});
  arguments.insert(arguments.end(), sources.rules.periods.begin(), sources.rules.periods.end());
  arguments.emplace_back(0);
  const int all = (queries.count + 31) / 32;
  for (int first = 0; first < all; first += leaves_in_launch) {
    arguments.back() = first;
    kernel.launch({.grid = (std::min(all - first, leaves_in_launch) + leaves - 1) / leaves, .label = label}, arguments);
  }
}

}  // namespace kernsmith::neighbors::detail
