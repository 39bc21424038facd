#include "array/node.hpp"

#include <algorithm>
#include <cmath>

#include "array/types.hpp"
#include "base/errors.hpp"
#include "runtime/numbers.hpp"

namespace kernsmith::detail {
namespace {

std::shared_ptr<Node> make(Node::Kind kind, DType dtype, std::array<NodePtr, 4> inputs = {}) {
  auto node = std::make_shared<Node>();
  node->kind = kind;
  node->dtype = node->family = dtype;
  for (const NodePtr& input : inputs) {
    if (input == nullptr || shape_of(*input) == node->shape) continue;
    node->shape = node->shape.empty() ? shape_of(*input) : broadcast_shapes(node->shape, shape_of(*input));
  }
  byte_size(dtype, node->shape);
  node->inputs = std::move(inputs);
  return node;
}

// False if the room runs out.
bool visit(const Node& node, std::span<const Node*> room, std::size_t& count) {
  if (std::find(room.data(), room.data() + count, &node) != room.data() + count) return true;
  for (const NodePtr& input : node.inputs) {
    if (input != nullptr && !visit(*input, room, count)) return false;
  }
  if (count == room.size()) return false;
  room[count++] = &node;
  return true;
}

}  // namespace

NodePtr load(View view) {
  auto node = std::make_shared<Node>();
  node->dtype = node->family = view.dtype();
  node->view = std::move(view);
  return node;
}

NodePtr constant(const Argument& number, DType dtype) {
  auto node = make(Node::Number, dtype);
  const auto store = [&](auto value) { std::memcpy(node->number.data(), &value, sizeof value); };
  const std::complex<double> value = widen_number(number.dtype(), number.data());
  bool fits = is_complex(dtype) || dtype == DType::Bool || !is_complex(number.dtype());
  if (dtype == DType::Bool) {
    store(value != 0.0);
  } else if (is_integer(dtype) && is_floating(number.dtype())) {
    const double whole = std::trunc(value.real());
    fits = whole >= -0x1p63 && whole < 0x1p64;
    const Argument integer = !fits ? Argument(0) : whole < 0 ? Argument(std::int64_t(whole)) : std::uint64_t(whole);
    fits = fits && convert_number(integer.dtype(), integer.data(), dtype, node->number.data());
  } else if (is_integer(dtype)) {
    fits = convert_number(number.dtype(), number.data(), dtype, node->number.data());
  } else if (dtype == DType::Float16) {
    store(static_cast<float>(Half(value.real())));
  } else if (real_type(dtype) == DType::Float32) {
    store(std::complex<float>(value));
  } else {
    store(value);
  }
  if (!fits) {
    fail<ArgumentError>("an array of {} cannot take {}", name_of(dtype),
                        describe_misfit(number.dtype(), number.data(), dtype));
  }
  return node;
}

NodePtr position(Shape shape, Shape strides) {
  element_count(shape);
  auto node = make(Node::Position, DType::Int64);
  node->shape = std::move(shape);
  node->strides = std::move(strides);
  return node;
}

NodePtr cast(NodePtr input, DType dtype) {
  return input->dtype == dtype ? input : make(Node::Cast, dtype, {std::move(input)});
}

NodePtr broadcast(NodePtr input, const Shape& shape) {
  if (shape_of(*input) == shape) return input;
  const DType dtype = input->dtype;
  auto node = make(Node::Cast, dtype, {std::move(input)});
  node->shape = broadcast_shapes(node->shape, shape);
  return node;
}

NodePtr call(std::string_view function, DType family, DType result, std::array<NodePtr, 4> inputs) {
  auto node = make(Node::Call, result, std::move(inputs));
  node->function = function;
  node->family = family;
  return node;
}

NodePtr lookup(Node::Kind kind, std::string_view function, View table, std::array<NodePtr, 4> inputs) {
  auto node = make(kind, kind == Node::Search ? DType::Int64 : table.dtype(), std::move(inputs));
  node->function = function;
  node->family = table.dtype();
  node->view = std::move(table);
  return node;
}

std::span<const Node*> nodes_of(const Node& root, std::span<const Node*> room) {
  std::size_t count = 0;
  return room.first(visit(root, room, count) ? count : 0);
}

std::vector<const Node*> nodes_of(const Node& root) {
  for (std::vector<const Node*> nodes(16);; nodes.resize(8 * nodes.size())) {
    if (const std::size_t count = nodes_of(root, nodes).size(); count > 0) {
      nodes.resize(count);
      return nodes;
    }
  }
}

}  // namespace kernsmith::detail
