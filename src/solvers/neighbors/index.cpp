#include <kernsmith/plan.hpp>
#include <utility>

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "solvers/neighbors/tree.hpp"

namespace kernsmith::neighbors {
namespace {

void move_particles(detail::IndexState& state, const Array& given, const std::optional<Array>& new_h, bool reorders) {
  const std::scoped_lock lock(state.mutex);
  detail::Tree& tree = state.tree;
  const Array points = take_points(given, tree.rules, "points");
  const std::int64_t count = points.shape()[0];
  const std::optional<Array> current = new_h ? new_h : state.h;
  const std::optional<Array> h = current ? std::optional(take_h(*current, tree.rules, count)) : std::nullopt;
  if (count != tree.count) {
    if (Plan::is_recording())
      fail<ArgumentError>("the index has {} particles and got {}; a plan cannot change that", tree.count, count);
    std::exchange(tree, detail::Tree(tree.rules, count)).retire();
    reorders = true;
  }
  tree.guard_plan();
  state.h = current;
  reorders |= !state.failure.empty();
  state.failure = "it was cut short";
  try {
    tree.build(points, h, reorders);
  } catch (const Error& error) {
    state.failure = error.what();
    throw;
  }
  state.failure.clear();
}

}  // namespace

detail::Tree detail::tree_of(const Index& index) {
  IndexState& state = state_of(index);
  const std::scoped_lock lock(state.mutex);
  if (!state.failure.empty()) fail<ArgumentError>("the index's last update failed: {}", state.failure);
  state.tree.guard_plan();
  return state.tree;
}

Index::Index(const Array& points, const Options& options) {
  const detail::Rules rules = detail::make_rules(points, options);
  const Array taken = take_points(points, rules, "points");
  state_ = std::make_shared<detail::IndexState>(detail::Tree(rules, taken.shape()[0]));
  update(taken, options.h);
}

void Index::update(const Array& points, const std::optional<Array>& h) const {
  move_particles(*state_, points, h, true);
}
void Index::refit(const Array& points, const std::optional<Array>& h) const {
  move_particles(*state_, points, h, false);
}

Array Index::order() const {
  const detail::Tree tree = detail::tree_of(*this);
  return tree.order.slice(0, 0, tree.count).copy();
}

std::int64_t Index::size() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->tree.count;
}

int Index::dimensions() const { return state_->rules.dimensions; }
DType Index::dtype() const { return state_->rules.dtype; }
Device Index::device() const { return state_->rules.device; }

}  // namespace kernsmith::neighbors
