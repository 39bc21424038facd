#include "array/cell.hpp"

#include <algorithm>

#include "array/map.hpp"
#include "array/types.hpp"
#include "base/errors.hpp"
#include "base/internals.hpp"
#include "base/small_buffer.hpp"
#include "runtime/device_state.hpp"

namespace kernsmith::detail {
namespace {

// An expression is stored once it reaches one of these. An operation joins at most three that have not, so a kernel
// has at most three times as much.
constexpr std::size_t most_nodes = 96;
constexpr std::size_t most_arrays = 12;
constexpr std::size_t most_parameter_bytes = 400;

bool is_full(std::span<const Node*> nodes, std::size_t rank) {
  std::size_t arrays = 0;
  std::size_t bytes = 0;
  for (const Node* node : nodes) {
    arrays += node->view.has_value();
    bytes += node->view ? 16 : node->kind == Node::Number ? size_of(node->dtype) : 0;
    if (node->kind == Node::Load || node->kind == Node::Position) bytes += 8 * std::min<std::size_t>(rank, 4);
  }
  return nodes.size() >= most_nodes || arrays >= most_arrays || bytes >= most_parameter_bytes;
}

// Whether storing the result would take more elements than the expression reads.
bool expands(const std::vector<const Node*>& nodes) {
  std::int64_t largest = 0;
  for (const Node* node : nodes) largest = std::max(largest, node->kind == Node::Load ? node->view->size() : 0);
  return element_count(shape_of(*nodes.back())) > std::max<std::int64_t>(largest, 1 << 20);
}

}  // namespace

Cell::Cell(View view)
    : device(view.device()),
      dtype(view.dtype()),
      shape(view.shape()),
      size(view.size()),
      is_stored_(true),
      stored_(load(std::move(view))) {}

Cell::Cell(NodePtr expression, const Device& on)
    : device(on),
      dtype(expression->dtype),
      shape(expression->shape),
      size(element_count(shape)),
      is_stored_(false),
      expression_(std::move(expression)) {}

Cell::~Cell() {
  if (!is_stored_) state_of(device).deferred.finished();
  if (Recording* recording = Recording::current();
      recording != nullptr && is_stored_ && earlier_recordings_ < recording->number)
    recording->rebinding.note_dropped(memory());
}

const Usage* Cell::memory() const { return is_stored_ ? state_of(stored_->view->buffer()).usage : nullptr; }

bool Cell::predates_recording() const {
  return Recording::current() != nullptr && Recording::current()->origin != origin_;
}

void Cell::check_origin() const {
  if (origin_->has_failed)
    fail<ArgumentError>("the array was made while a plan was recorded, and that recording failed");
}

void Cell::settle() {
  state_of(device).check_process();
  const std::lock_guard lock(mutex_);
  if (is_stored_) return;
  std::optional<Unrecorded> at_once;
  if (predates_recording()) at_once.emplace();
  View result(Buffer(byte_size(dtype, shape), device), dtype, shape);
  run_map(*expression_, &result, device);
  stored_ = load(std::move(result));
  expression_ = nullptr;
  is_stored_ = true;
  state_of(device).deferred.finished();
}

NodePtr Cell::node() {
  if (origin_ != nullptr) check_origin();
  if (!is_stored_ && predates_recording()) settle();
  if (is_stored_) return stored_;
  const std::lock_guard lock(mutex_);
  return is_stored_ ? stored_ : expression_;
}

Array defer(NodePtr expression, const Device& device) {
  state_of(device).check_process();
  const Node* few[24];
  std::vector<const Node*> many;
  std::span<const Node*> nodes = nodes_of(*expression, few);
  if (nodes.empty()) nodes = many = nodes_of(*expression);
  bool at_once = is_full(nodes, expression->shape.size());
  SmallBuffer<Usage*> reads(nodes.size());
  std::size_t read_count = 0;
  for (const Node* node : nodes) {
    check_support(node->dtype, device);
    if (!node->view) continue;
    const Storage& storage = state_of(node->view->buffer());
    at_once |= storage.is_exported;
    reads[read_count++] = storage.usage;
  }
  auto cell = std::make_shared<Cell>(std::move(expression), device);
  state_of(device).deferred.add(cell, reads.span().first(read_count));
  if (at_once) cell->settle();
  return handle_to<Array>(std::move(cell));
}

NodePtr operand_of(const Array& array) {
  NodePtr node = node_of(array);
  if (node->kind == Node::Load || !node->was_computed || expands(nodes_of(*node))) return node;
  return node_of(array.evaluate());
}

}  // namespace kernsmith::detail
