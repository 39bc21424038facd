#include "array/types.hpp"

#include <algorithm>
#include <kernsmith/math.hpp>
#include <numeric>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith {

DType result_type(DType a, DType b) {
  if (a > b) std::swap(a, b);
  if (a == b || a == DType::Bool) return b;
  if (is_integer(b)) {
    if (is_signed_integer(a) == is_signed_integer(b)) return b;
    constexpr DType holders[] = {DType::Int16, DType::Int32, DType::Int64, DType::Float64};
    return std::max(a, holders[static_cast<int>(b) - static_cast<int>(DType::UInt8)]);
  }
  const DType real = std::max(detail::real_type(detail::inexact_type(a)), detail::real_type(b));
  return !is_complex(b) ? real : real == DType::Float64 ? DType::Complex128 : DType::Complex64;
}

namespace detail {

DType inexact_type(DType type) {
  if (kind_of(type) >= 2) return type;
  return size_of(type) == 1 ? DType::Float16 : size_of(type) == 2 ? DType::Float32 : DType::Float64;
}

DType widest_type(DType type, const Device& device) {
  if (!device.info().has_float64) return is_complex(type) ? DType::Complex64 : DType::Float32;
  return is_complex(type) ? DType::Complex128 : DType::Float64;
}

DType common_type(std::span<const Operand> operands) {
  DType type = DType::Bool;
  int kind = 0;
  for (const Operand& operand : operands) {
    if (operand.array() != nullptr) type = result_type(type, operand.array()->dtype());
    if (operand.number() != nullptr) kind = std::max(kind, kind_of(operand.number()->dtype()));
  }
  if (kind <= kind_of(type)) return type;
  if (is_floating(type)) return result_type(type, DType::Complex64);
  return kind == 1 ? DType::Int64 : kind == 2 ? DType::Float64 : DType::Complex128;
}

void check_support(DType type, const Device& device) {
  if (real_type(type) != DType::Float64 || device.info().has_float64) return;
  fail<UnsupportedError>("this operation works in {}, which {} lacks; convert its operands to float32 first",
                         name_of(type), device.id());
}

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  Shape shape = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  for (std::size_t i = 0, axis = shape.size() - shorter.size(); i < shorter.size(); ++i, ++axis) {
    if (shape[axis] == 1) shape[axis] = shorter[i];
    if (shorter[i] != 1 && shorter[i] != shape[axis])
      fail<ArgumentError>("the shapes {} and {} do not broadcast together", format_shape(a), format_shape(b));
  }
  return shape;
}

std::int64_t element_count(const Shape& shape) { return static_cast<std::int64_t>(byte_size(DType::UInt8, shape)); }

Shape c_order_strides(const Shape& shape) {
  element_count(shape);
  Shape strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis-- > 1;)
    strides[axis - 1] = strides[axis] * std::max<std::int64_t>(shape[axis], 1);
  return strides;
}

int resolve_axis(std::string_view operation, int axis, std::size_t rank) {
  const auto count = static_cast<int>(rank);
  if (axis < -count || axis >= count)
    fail<ArgumentError>("{}: there is no axis {} in an array with {} ax{}s", operation, axis, rank,
                        rank == 1 ? 'i' : 'e');
  return axis < 0 ? axis + count : axis;
}

std::vector<int> resolve_axes(std::string_view operation, const Axes& axes, std::size_t rank) {
  std::vector<int> resolved(axes.list() ? 0 : rank);
  std::iota(resolved.begin(), resolved.end(), 0);
  if (!axes.list()) return resolved;
  for (const int given : *axes.list()) {
    const int axis = resolve_axis(operation, given, rank);
    if (std::count(resolved.begin(), resolved.end(), axis) > 0)
      fail<ArgumentError>("{}: the axis {} is named twice", operation, axis);
    resolved.push_back(axis);
  }
  return resolved;
}

void check_same_device(std::string_view operation, const Device& a, const Device& b) {
  if (a == b) return;
  fail<ArgumentError>("{}: one array is on {} and another on {}; copy one to the other's device", operation, a.id(),
                      b.id());
}

}  // namespace detail
}  // namespace kernsmith
