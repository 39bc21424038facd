#pragma once

#include "array/device_code.hpp"
#include "array/launcher.hpp"
#include "array/node.hpp"
#include "array/types.hpp"

namespace kernsmith::detail {

/// Neighboring axes along which every array steps evenly, taken as one.
struct Run {
  std::int64_t extent;
  int axis;  ///< The innermost of them.
};

/// Runs that one index counts through, the last fastest.
using Group = std::vector<Run>;

std::int64_t extent_of(const Group& group);

/// Calls `add` with each argument that a kernel takes for this node.
template <class Add>
void add_arguments(const Node& node, Add add) {
  if (node.view) add(Argument(*node.view));
  if (node.kind != Node::Number) return;
  const DType part = real_type(node.dtype);
  add(Argument::numbers(part, node.number.data(), 1));
  if (is_complex(node.dtype)) add(Argument::numbers(part, node.number.data() + size_of(part), 1));
}

/// Turns an expression into the code and the arguments through which a kernel of kernels/ evaluates it. The kernel
/// sees the elements as up to three groups of axes, each with one index, and uses these:
///
///   KS_PARAMETERS                  ends its parameters
///   ks_place, ks_origin()          where an element is in each array
///   KS_ALONG(group, place, index)  the place that many steps further along a group
///   ks_loaded, KS_LOAD(place)      what the expression reads there; apart, so that many loads can be in flight
///   ks_value, KS_COMPUTE(loaded)   its value
///   KS_STORE(place, result)        writes to the target
///   KS_PREFETCH(place)             on a CPU, fetches ahead in the arrays that run on along the last group
///   KS_IN_TARGET(place)            how many elements from its first that is
///
/// The code depends on which strides are 0 or 1, and on no size or number.
class Fusion {
 public:
  /// `target`, if any, broadcasts to the root's shape. Both must outlive this.
  Fusion(const Node& root, const View* target);

  /// The runs of `axes`, in their order. Axes of extent 1 vanish, unless there is nothing else.
  Group collapse(std::span<const int> axes) const;
  /// How badly the arrays that are read suit `axis` as the fastest: the bytes that a step along it skips, with a limit.
  std::int64_t read_cost(int axis) const;
  /// The axes of `axes` from the one with the longest strides to the one with the shortest.
  std::vector<int> in_memory_order(std::vector<int> axes) const;

  /// Fixes the groups. After it, the rest can be asked for.
  void arrange(std::array<Group, 3> groups);

  const std::string& key() const { return key_; }
  std::span<const Argument> arguments() const { return arguments_; }
  /// The bytes of a `ks_loaded`.
  std::size_t loaded_bytes() const;
  /// Runs `program` with its arguments. In a profile that shows as `label` and the functions of the expression, with
  /// one operation for each floating function and `more_flops` for each element.
  Launcher launcher(Program program, const Device& device, std::string_view label = {}, int more_flops = 0) const;
  /// The functions that it calls are added to `functions`.
  std::string code(DeviceCode& functions) const;

 private:
  enum Step : char { None, One, Strided };

  // Something that has a place: a Load, a Position, or last the target.
  struct Walker {
    const Node* node;
    std::array<Step, 3> steps{};
  };

  std::int64_t stride(const Walker& walker, int axis) const;
  Step step_of(const Walker& walker, const Group& group) const;
  std::size_t index_of(const Node* node) const;
  void describe_nodes();
  std::string write_step(std::size_t group, std::vector<std::string>& parameters) const;
  std::string write_value(const Node& node, DeviceCode& functions) const;

  const Shape& shape_;
  const View* target_;
  std::vector<const Node*> nodes_;
  std::vector<Walker> walkers_;
  std::array<Group, 3> groups_;
  std::string key_;
  std::vector<Argument> arguments_;
};

}  // namespace kernsmith::detail
