#include "array/fusion.hpp"

#include <algorithm>

#include "array/types.hpp"
#include "base/text.hpp"
#include "runtime/observers.hpp"

namespace kernsmith::detail {

std::int64_t extent_of(const Group& group) {
  std::int64_t extent = 1;
  for (const Run& run : group) extent *= run.extent;
  return extent;
}

Fusion::Fusion(const Node& root, const View* target) : shape_(shape_of(root)), target_(target), nodes_(nodes_of(root)) {
  walkers_.reserve(nodes_.size() + 1);
  for (const Node* node : nodes_) {
    node->was_computed.store(true, std::memory_order_relaxed);
    if (node->kind == Node::Load || node->kind == Node::Position) walkers_.push_back({node});
  }
  if (target != nullptr) walkers_.push_back({nullptr});
}

std::int64_t Fusion::stride(const Walker& walker, int axis) const {
  const View* view = walker.node == nullptr ? target_ : walker.node->view ? &*walker.node->view : nullptr;
  const Shape& shape = view != nullptr ? view->shape() : walker.node->shape;
  const int own = axis - static_cast<int>(shape_.size() - shape.size());
  if (own < 0 || shape[own] != shape_[axis]) return 0;
  return view != nullptr ? view->strides()[own] / static_cast<std::int64_t>(size_of(view->dtype()))
                         : walker.node->strides[own];
}

Group Fusion::collapse(std::span<const int> axes) const {
  Group group;
  for (const int axis : axes) {
    if (shape_[axis] == 1) continue;
    const auto continues = [&](const Walker& walker) {
      return stride(walker, group.back().axis) == stride(walker, axis) * shape_[axis];
    };
    if (!group.empty() && std::all_of(walkers_.begin(), walkers_.end(), continues)) {
      group.back() = {group.back().extent * shape_[axis], axis};
    } else {
      group.push_back({shape_[axis], axis});
    }
  }
  // One element then needs no other kernel than many.
  if (group.empty() && !axes.empty()) group.push_back({1, axes.back()});
  return group;
}

std::int64_t Fusion::read_cost(int axis) const {
  std::int64_t cost = 0;
  for (const Walker& walker : walkers_) {
    if (walker.node == nullptr || walker.node->kind != Node::Load) continue;
    const auto size = static_cast<std::int64_t>(size_of(walker.node->dtype));
    cost += std::clamp<std::int64_t>(std::abs(stride(walker, axis)), 1, 16) * size;
  }
  return cost;
}

std::vector<int> Fusion::in_memory_order(std::vector<int> axes) const {
  const auto reach = [&](int axis) {
    double sum = 0;
    for (const Walker& walker : walkers_) {
      if (walker.node != nullptr && walker.node->view) sum += static_cast<double>(std::abs(stride(walker, axis)));
    }
    return std::pair(read_cost(axis), sum);
  };
  std::stable_sort(axes.begin(), axes.end(), [&](int a, int b) { return reach(a) > reach(b); });
  return axes;
}

Fusion::Step Fusion::step_of(const Walker& walker, const Group& group) const {
  bool none = true;
  bool one = true;
  std::int64_t packed = 1;
  for (auto run = group.rbegin(); run != group.rend(); packed *= run++->extent) {
    none &= stride(walker, run->axis) == 0;
    one &= stride(walker, run->axis) == packed;
  }
  return none ? None : one ? One : Strided;
}

std::size_t Fusion::index_of(const Node* node) const {
  return std::find(nodes_.begin(), nodes_.end(), node) - nodes_.begin();
}

void Fusion::describe_nodes() {
  for (const Node* node : nodes_) {
    key_ += {static_cast<char>(node->kind), static_cast<char>(node->dtype), static_cast<char>(node->family)};
    for (const NodePtr& input : node->inputs) {
      const std::size_t index = input == nullptr ? 0 : index_of(input.get()) + 1;
      key_ += {static_cast<char>(index), static_cast<char>(index >> 8)};
    }
    key_.append(node->function) += ';';
    add_arguments(*node, [&](const Argument& argument) { arguments_.push_back(argument); });
  }
  key_ += target_ == nullptr ? '-' : static_cast<char>(target_->dtype());
  if (target_ != nullptr) arguments_.emplace_back(*target_);
}

// The arguments come in the order in which fusion_code.cpp declares the parameters.
void Fusion::arrange(std::array<Group, 3> groups) {
  groups_ = std::move(groups);
  key_.reserve(24 * nodes_.size() + 32);
  arguments_.reserve(2 * nodes_.size());
  describe_nodes();
  for (std::size_t g = 0; g < groups_.size(); ++g) {
    const Group& group = groups_[g];
    bool strided = false;
    for (Walker& walker : walkers_) {
      walker.steps[g] = step_of(walker, group);
      key_ += static_cast<char>(walker.steps[g]);
      strided |= walker.steps[g] == Strided;
    }
    key_ += static_cast<char>(strided ? group.size() : 0);
    for (std::size_t r = group.size(); strided && r-- > 0;) {
      if (r > 0) {
        const Divisor divisor(std::max<std::int64_t>(group[r].extent, 1));
        arguments_.insert(arguments_.end(), {group[r].extent, divisor.magic, divisor.shift});
      }
      for (const Walker& walker : walkers_) {
        if (walker.steps[g] == Strided) arguments_.emplace_back(stride(walker, group[r].axis));
      }
    }
  }
}

Launcher Fusion::launcher(Program program, const Device& device, std::string_view label, int more_flops) const {
  Launcher result(std::move(program), device, arguments_);
  if (!is_observed()) return result;
  constexpr std::size_t most_names = 6;
  std::vector<std::string_view> names;
  double flops = more_flops;
  for (const Node* node : nodes_) {
    if (node->kind != Node::Call || node->function == "same") continue;
    flops += kind_of(node->family) >= 2;
    if (std::count(names.begin(), names.end(), node->function) == 0) names.push_back(node->function);
  }
  if (names.size() > most_names) names.resize(most_names), names.back() = "...";
  return result.describe(std::string(label), names.empty() ? "" : "(" + join(names, ", ") + ")",
                         flops * static_cast<double>(element_count(shape_)));
}

std::size_t Fusion::loaded_bytes() const {
  std::size_t bytes = 0;
  for (const Walker& walker : walkers_) {
    const bool varies = walker.steps != std::array{None, None, None};
    if (walker.node != nullptr && walker.node->view && varies)
      bytes += std::max<std::size_t>(size_of(walker.node->dtype), 4);
  }
  return bytes;
}

}  // namespace kernsmith::detail
