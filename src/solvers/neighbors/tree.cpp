#include "solvers/neighbors/tree.hpp"

#include <climits>
#include <kernsmith/plan.hpp>
#include <kernsmith/sorting.hpp>

#include "base/errors.hpp"
#include "base/kernel_forms.hpp"
#include "solvers/neighbors/kernels.hpp"

namespace kernsmith::neighbors::detail {
namespace {

enum Note : std::uint8_t { Fault, Crowds, Wide, Retired, NoteCount };

View note_of(const Tree& tree, Note note) { return tree.notes.slice(0, note, note + 1).reshape({}); }

std::int64_t groups_of_32(std::int64_t count) { return std::max<std::int64_t>(1, (count + 31) / 32); }

std::vector<Tree::Level> plan_levels(std::int64_t count) {
  const auto leaves = static_cast<int>(groups_of_32(count));
  std::vector<Tree::Level> levels{{-1, leaves, 0, static_cast<int>(groups_of_32(leaves))}};
  while (levels.back().nodes > 1) {
    const Tree::Level last = levels.back();
    levels.push_back({last.to, last.nodes, last.to + last.nodes, static_cast<int>(groups_of_32(last.nodes))});
  }
  return levels;
}

// `fault` is as in kernels/tree.cu.j2.
std::string describe_fault(std::int64_t fault, const Rules& rules) {
  const std::int64_t particle = (std::int64_t{1} << 31) - fault / 2;
  if (fault % 2 == 0) return fmt::format("particle {} has a coordinate that is NaN or infinite", particle);
  return fmt::format("particle {} has an h that is NaN, not positive or out of range: radius_scale * h {}", particle,
                     reach_limits(rules.dtype).text);
}

// Neighbors must lie close along the curve, however often they have gone round the box.
Array inside_box(const Array& points, const Rules& rules) {
  if (!rules.is_periodic()) return points;
  Array wrapped = empty_like(points);
  built_in("wrap", {}, rules.dtype, rules.device)(Geometry{.threads = points.shape()[0]}, points, rules.dimensions,
                                                  rules.periods[0], rules.periods[1], rules.periods[2], wrapped);
  return wrapped;
}

// Returns the keys.
Array put_in_order(const Tree& tree, const Array& points) {
  const Rules& rules = tree.rules;
  const Array ruler = empty({3, 3, 256}, rules.dtype, rules.device);
  built_in("ruler", {{"block_size", 256}}, rules.dtype, rules.device)({.grid = 1}, points, tree.count, rules.dimensions,
                                                                      ruler);
  Array keys = empty({tree.count}, tree.has_fine_keys ? DType::UInt64 : DType::UInt32, rules.device);
  const int batch = takes_gpu_form(rules.device) ? 1 : 64;
  const Values values{{"dim", rules.dimensions}, {"fine", tree.has_fine_keys}, {"batch", batch}};
  built_in("keys", values, rules.dtype, rules.device)(Geometry{.threads = (tree.count + batch - 1) / batch}, points,
                                                      tree.count, ruler, keys);
  const Array places = tree.order.slice(0, 0, tree.count);
  places.assign(argsort(keys));
  return keys;
}

void fill_tree(const Tree& tree, const Array& points, const std::optional<Array>& h, const View& fault,
               const Argument& wide) {
  const Rules& rules = tree.rules;
  const ReachLimits limits = reach_limits(rules.dtype);
  built_in("leaves", {}, rules.dtype, rules.device)(
      Geometry{.threads = tree.order.size()}, points, h ? Argument(*h) : nullptr, tree.order, tree.count,
      rules.dimensions, rules.scale, limits.least, limits.greatest, rules.periods[0], rules.periods[1],
      rules.periods[2], tree.leaves, rules.is_periodic() ? Argument(tree.given) : nullptr, fault, wide);
  const int rows = rules.reach == Rules::Reach::Varied ? 14 : 8;
  const FamilyKernel nodes = built_in("nodes", {{"rows", rows}}, rules.dtype, rules.device);
  for (const Tree::Level& level : tree.levels)
    nodes(Geometry{.threads = level.nodes * std::int64_t{32} * rows}, tree.leaves, tree.nodes, level.from, level.below,
          level.to, rules.scale);
}

}  // namespace

Tree::Tree(const Rules& given_rules, std::int64_t particles)
    : rules(given_rules),
      count(static_cast<int>(particles)),
      levels(plan_levels(count)),
      order(empty({groups_of_32(count) * 32}, DType::Int32, rules.device)),
      leaves(empty({groups_of_32(count), 4, 32}, rules.dtype, rules.device)),
      given(rules.is_periodic() ? empty_like(leaves) : leaves),
      nodes(empty({levels.back().to + 1, 14, 32}, rules.dtype, rules.device)),
      notes(empty({NoteCount}, DType::Int64, rules.device)) {
  const Queue queue = rules.device.queue();
  queue.fill(order.slice(0, count, {}), INT_MAX);
  if (count == 0) queue.fill(leaves, -1), queue.fill(nodes, -1);
  if (count == 0 || Plan::is_recording()) queue.fill(notes, 0);
}

void Tree::build(const Array& points, const std::optional<Array>& h, bool reorders) {
  if (count == 0) return;
  if (Plan::is_recording()) {
    if (reorders) put_in_order(*this, inside_box(points, rules));
    return fill_tree(*this, points, h,
                     Plan::alarm([its = rules](std::int64_t fault) { return describe_fault(fault, its); }), nullptr);
  }

  rules.device.queue().fill(notes, 0);
  const std::int64_t stretches = count / 128;
  const std::int64_t harmless_crowds = 8 + stretches / 1024;
  if (reorders) {
    const Array inside = inside_box(points, rules);
    const Array keys = put_in_order(*this, inside);
    if (!has_fine_keys && stretches > harmless_crowds) {
      built_in("crowds", {}, rules.dtype, rules.device)(Geometry{.threads = stretches}, inside, rules.dimensions, keys,
                                                        order, note_of(*this, Crowds));
    }
  }
  fill_tree(*this, points, h, note_of(*this, Fault), note_of(*this, Wide));
  const std::vector<std::int64_t> numbers = notes.to_vector<std::int64_t>();
  if (numbers[Fault] != 0) throw ArgumentError(describe_fault(numbers[Fault], rules));
  reaches_round = numbers[Wide] != 0;
  if (numbers[Crowds] <= harmless_crowds) return;
  has_fine_keys = true;
  build(points, h, true);
}

void Tree::guard_plan() const {
  if (!Plan::is_recording()) return;
  const Array alarm = Plan::alarm([recorded = count](std::int64_t) {
    return fmt::format(
        "an index had {} particles when the plan was recorded, and has been given another number since; "
        "record a new plan",
        recorded);
  });
  alarm.assign(note_of(*this, Retired));
}

void Tree::retire() const { rules.device.queue().fill(note_of(*this, Retired), 1); }

}  // namespace kernsmith::neighbors::detail
