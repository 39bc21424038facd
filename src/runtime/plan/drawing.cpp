#include <fmt/core.h>

#include "base/internals.hpp"
#include "base/text.hpp"
#include "runtime/device_state.hpp"
#include "runtime/plan/order.hpp"
#include "runtime/plan/plan_state.hpp"

namespace kernsmith::detail {
namespace {

// Graphviz reads entities in a label, and its own escapes after a backslash.
std::string quoted(std::string_view text) {
  std::string label = "\"";
  for (const char c : printable(text))
    label += c == '"' ? "\\\"" : c == '\\' ? "\\\\" : c == '&' ? "&amp;" : std::string(1, c);
  return label + '"';
}

class Drawing {
 public:
  // A nested plan is drawn once, as a cluster, however often it is run.
  void draw(const PlanState& plan) {
    const std::size_t number = numbers_.at(&plan);
    text += fmt::format("  subgraph cluster_{0} {{\n    label={1};\n    plan_{0} [shape=point, style=invis];\n", number,
                        quoted(plan.options.name));
    std::size_t count = 0;
    const auto add = [&](std::string_view label, std::string_view shape, const std::vector<std::size_t>& earlier) {
      text += fmt::format("    n{}_{} [label={}, shape={}];\n", number, count, quoted(label), shape);
      for (const std::size_t other : earlier) text += fmt::format("    n{0}_{1} -> n{0}_{2};\n", number, other, count);
      return count++;
    };
    Order order;
    std::string links;
    std::vector<const PlanState*> new_plans;
    for (const Step& step : plan.steps) {
      if (const auto* command = std::get_if<Recorded>(&step)) {
        add(command->label, command->kind() == "kernel" || command->is_library_call() ? "box" : "ellipse",
            order.add(*command));
      } else if (const auto* host = std::get_if<HostStep>(&step)) {
        add(host->label, "hexagon", order.add_barrier());
      } else {
        const auto& [inner, steps, flag] = std::get<NestedRun>(step);
        const auto [known, is_new] = numbers_.try_emplace(inner.get(), numbers_.size());
        if (is_new) new_plans.push_back(inner.get());
        const std::size_t node =
            add(flag ? inner->options.name + " until a flag" : fmt::format("{} x {}", inner->options.name, steps),
                "box3d", order.add_barrier());
        links +=
            fmt::format("  n{0}_{1} -> plan_{2} [style=dashed, lhead=cluster_{2}];\n", number, node, known->second);
      }
    }
    for (const std::shared_ptr<ProbeState>& each : plan.probes) {
      const ProbeState& probe = *each;
      const Access read{state_of(probe.source.buffer()).usage, false};
      const Recorded sample({.action = Command::Replay{nullptr}, .accesses = {&read, 1}}, "");
      add(fmt::format("probe every {}", probe.every), "cylinder", order.add(sample));
    }
    text += "  }\n" + links;
    for (const PlanState* inner : new_plans) draw(*inner);
  }

  explicit Drawing(const PlanState& plan) : numbers_{{&plan, 0}} { draw(plan); }

  std::string text;

 private:
  std::map<const PlanState*, std::size_t> numbers_;
};

}  // namespace

std::string draw_plan(const PlanState& plan) {
  return "digraph plan {\n  compound=true;\n" + Drawing(plan).text + "}\n";
}

}  // namespace kernsmith::detail
