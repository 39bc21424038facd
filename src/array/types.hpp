#pragma once

#include <kernsmith/array.hpp>

#include "runtime/numbers.hpp"

/// NumPy 2's rules for types and shapes.
namespace kernsmith::detail {

/// Bool, integer, floating and complex, from 0 to 3.
constexpr int kind_of(DType type) { return is_complex(type) ? 3 : is_floating(type) ? 2 : type != DType::Bool; }

/// The smallest floating or complex type that holds `type`.
DType inexact_type(DType type);

/// The most precise type of the same kind as the inexact `type` that the device has.
DType widest_type(DType type, const Device& device);

/// The type in which `operands` meet. A number counts only by its kind.
DType common_type(std::span<const Operand> operands);

/// Throws UnsupportedError if the device cannot compute in `type`.
void check_support(DType type, const Device& device);

/// Throws ArgumentError if the shapes do not broadcast.
Shape broadcast_shapes(const Shape& a, const Shape& b);

/// Throws ArgumentError if that is more than 2^63.
std::int64_t element_count(const Shape& shape);

/// In elements.
Shape c_order_strides(const Shape& shape);

/// From 0. Throws ArgumentError, in the name of `operation`, if there is no such axis.
int resolve_axis(std::string_view operation, int axis, std::size_t rank);
/// In the order given. Also throws if one is repeated.
std::vector<int> resolve_axes(std::string_view operation, const Axes& axes, std::size_t rank);

/// Throws ArgumentError unless both are on one device.
void check_same_device(std::string_view operation, const Device& a, const Device& b);

}  // namespace kernsmith::detail
