#include "array/packed.hpp"

#include <algorithm>
#include <bit>

#include "array/fusion.hpp"
#include "base/internals.hpp"
#include "runtime/device_state.hpp"
#include "runtime/observers.hpp"

namespace kernsmith::detail {

// It never changes or goes, so reading needs no lock. There is one for each kernel, and those stay anyway.
struct PackedExpression::Entry {
  std::vector<Step> steps;
  const DeviceState* device;
  Known known;
  const Entry* next;
};

// Larger work may need several launches, and hides what Fusion costs. A profile or a plan wants Fusion's label.
PackedExpression::PackedExpression(const Node& root, const View* target)
    : target_(target),
      is_packed_(target != nullptr && target->is_contiguous() && target->size() > 1 && target->size() <= 1 << 22 &&
                 target->dtype() == root.dtype && !is_observed() && add(root) != 0) {}

std::size_t PackedExpression::add(const Node& node) {
  if (const auto* known = std::find(nodes_.begin(), nodes_.begin() + count_, &node); known != nodes_.begin() + count_)
    return known - nodes_.begin() + 1;
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the address of static text stands for it.
  Step step{node.function.data(),
            {node.kind, static_cast<std::uint8_t>(node.dtype), static_cast<std::uint8_t>(node.family),
             static_cast<std::uint8_t>(node.function.size())}};
  if (node.kind == Node::Load) {
    const View& view = *node.view;
    step.form[3] = view.size() == 1;
    if (view.size() != 1 && (view.size() != target_->size() || !view.is_contiguous())) return 0;
  } else if (node.kind != Node::Call && node.kind != Node::Cast && node.kind != Node::Number) {
    return 0;
  }
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    if (node.inputs[i] == nullptr) continue;
    step.form[4 + i] = add(*node.inputs[i]);
    if (step.form[4 + i] == 0) return 0;
  }
  if (count_ == most_nodes) return 0;
  nodes_[count_] = &node;
  steps_[count_] = step;
  return ++count_;
}

std::atomic<const PackedExpression::Entry*>& PackedExpression::bucket() const {
  static std::array<std::atomic<const Entry*>, 1024> buckets;
  std::uint64_t hash = 0;
  for (const Step& step : std::span(steps_).first(count_)) {
    hash += reinterpret_cast<std::uintptr_t>(step.function) + std::bit_cast<std::uint64_t>(step.form);
    hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15;
  }
  return buckets[hash >> 54];
}

const PackedExpression::Known* PackedExpression::find() const {
  for (const Entry* entry = bucket(); entry != nullptr; entry = entry->next) {
    if (entry->device == state_of(target_->buffer()).device &&
        std::equal(entry->steps.begin(), entry->steps.end(), steps_.begin(), steps_.begin() + count_))
      return &entry->known;
  }
  return nullptr;
}

void PackedExpression::remember(Known known) const {
  auto* entry = new Entry{
      {steps_.begin(), steps_.begin() + count_}, state_of(target_->buffer()).device, std::move(known), bucket()};
  while (!bucket().compare_exchange_weak(entry->next, entry)) {
  }
}

void PackedExpression::launch(const Kernel& kernel, const Geometry& geometry,
                              std::initializer_list<Argument> head) const {
  alignas(Argument) std::byte room[(most_head + 2 * most_nodes + 1) * sizeof(Argument)];
  auto* const arguments = reinterpret_cast<Argument*>(room);
  Argument* end = std::uninitialized_copy(head.begin(), head.end(), arguments);
  for (const Node* node : std::span(nodes_).first(count_)) {
    node->was_computed.store(true, std::memory_order_relaxed);
    add_arguments(*node, [&](const Argument& argument) { std::construct_at(end++, argument); });
  }
  std::construct_at(end++, *target_);
  kernel.launch_unchecked(target_->device().queue(), geometry, {arguments, end});
}

}  // namespace kernsmith::detail
