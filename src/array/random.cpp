#include <kernsmith/math.hpp>
#include <kernsmith/random.hpp>

#include "array/cell.hpp"
#include "array/types.hpp"
#include "base/errors.hpp"
#include "base/internals.hpp"
#include "runtime/plan/plan_state.hpp"

namespace kernsmith {
namespace {

DType checked(std::string_view function, DType dtype) {
  if (dtype != DType::Float32 && dtype != DType::Float64)
    fail<ArgumentError>("{} gives float32 or float64, not {}", function, name_of(dtype));
  return dtype;
}

}  // namespace

Array Random::draw(std::string_view function, const Shape& shape, DType dtype, std::uint64_t range) {
  const auto word = [](std::uint64_t value) { return detail::constant(value, DType::UInt64); };
  const detail::NodePtr position = detail::cast(detail::position(shape, detail::c_order_strides(shape)), DType::UInt64);
  detail::NodePtr number = word(draws_);
  // Every step of a plan draws anew. Multiples of an odd number near 2^64 / phi stay far from any count of draws.
  if (detail::Recording* recording = detail::Recording::current()) {
    detail::check_same_device("a draw in a plan", device_, handle_to<Device>(recording->device));
    const auto apply = [](std::string_view name, const detail::NodePtr& a, const detail::NodePtr& b) {
      return detail::call(name, DType::UInt64, DType::UInt64, {a, b});
    };
    const detail::NodePtr step = detail::cast(detail::load(recording->plan.counter()), DType::UInt64);
    number = apply("add", number, apply("multiply", step, word(0x9e3779b97f4a7c15)));
  }
  Array result = detail::defer(
      detail::call(function, dtype, dtype, {position, number, word(seed_), range != 0 ? word(range) : nullptr}),
      device_);
  ++draws_;
  return result;
}

Array Random::uniform(const Shape& shape, DType dtype) {
  return draw("random_uniform", shape, checked("uniform", dtype));
}
Array Random::normal(const Shape& shape, DType dtype) { return draw("random_normal", shape, checked("normal", dtype)); }
Array Random::bits(const Shape& shape) { return draw("random_bits", shape, DType::UInt64); }

Array Random::integers(std::int64_t low, std::int64_t high, const Shape& shape, DType dtype) {
  if (!is_integer(dtype)) fail<ArgumentError>("integers gives an integer type, not {}", name_of(dtype));
  if (low >= high) fail<ArgumentError>("integers: there are none from {} up to {}", low, high);
  for (const std::int64_t end : {low, high - 1}) detail::constant(end, dtype);
  const auto first = static_cast<std::uint64_t>(low);
  return (draw("random_below", shape, DType::UInt64, static_cast<std::uint64_t>(high) - first) + first).astype(dtype);
}

}  // namespace kernsmith
