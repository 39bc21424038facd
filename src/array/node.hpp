#pragma once

#include <atomic>
#include <kernsmith/argument.hpp>

namespace kernsmith::detail {

struct Node;
using NodePtr = std::shared_ptr<const Node>;

/// One step of an expression. It never changes, so expressions share their parts. Its inputs broadcast to its shape.
struct Node {
  enum Kind : std::uint8_t {
    Load,      ///< The elements of `view`.
    Number,    ///< `number`, which reaches the kernel as an argument.
    Position,  ///< The sum of each coordinate times its entry in `strides`.
    Cast,
    Call,     ///< The device function `function` of the type `family`.
    Gather,   ///< The element of `view` that lies as many elements from its first as the input says.
    Search,   ///< How many elements of the contiguous `view`, up to the second input, come before the first by
              ///< `function`.
    Scatter,  ///< If the third input holds, the second goes to `view` at the offset in the first, by `function`.
  };

  Kind kind = Load;
  DType dtype = DType::Bool;
  DType family = DType::Bool;
  /// A kernel has worked it out before.
  mutable std::atomic<bool> was_computed = false;
  Shape shape;
  std::array<NodePtr, 4> inputs;
  std::string_view function;  ///< Static text.
  std::optional<View> view;
  Shape strides;
  /// In the type that kernels compute with, which for float16 is float.
  alignas(8) std::array<std::byte, 16> number{};
};

/// A Load has no shape of its own, since every array holds one.
inline const Shape& shape_of(const Node& node) { return node.kind == Node::Load ? node.view->shape() : node.shape; }

NodePtr load(View view);
/// Converts as NumPy does a Python number. Throws ArgumentError for an integer that does not fit.
NodePtr constant(const Argument& number, DType dtype);
NodePtr position(Shape shape, Shape strides);
/// These two return `input` if it needs no change.
NodePtr cast(NodePtr input, DType dtype);
NodePtr broadcast(NodePtr input, const Shape& shape);
/// These throw ArgumentError if the inputs do not broadcast together.
NodePtr call(std::string_view function, DType family, DType result, std::array<NodePtr, 4> inputs);
NodePtr lookup(Node::Kind kind, std::string_view function, View table, std::array<NodePtr, 4> inputs);

/// The distinct nodes under `root`, each after its inputs.
std::vector<const Node*> nodes_of(const Node& root);
/// The same into `room`; empty if they do not fit.
std::span<const Node*> nodes_of(const Node& root, std::span<const Node*> room);

}  // namespace kernsmith::detail
