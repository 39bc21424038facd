#pragma once

#include <kernsmith/array.hpp>

namespace kernsmith {

/// Seeded random arrays. An element depends only on the seed, on how many draws came before, and on its position in C
/// order, so it has the same bits on every device. The generator is Philox4x32-10.
/// In a plan, it also depends on the step.
/// Results are pending: they take no memory inside an expression. Each thread needs a Random of its own.
class Random {
 public:
  /// `draws` resumes a sequence after that many.
  explicit Random(std::uint64_t seed, const Device& device = Device::best(), std::uint64_t draws = 0)
      : seed_(seed), draws_(draws), device_(device) {}

  /// From 0 up to, and without, 1. These two give float32 or float64.
  Array uniform(const Shape& shape, DType dtype = DType::Float64);
  /// With mean 0 and deviation 1.
  Array normal(const Shape& shape, DType dtype = DType::Float64);
  /// From `low` up to, and without, `high`. Throws ArgumentError if that is empty or does not fit the type.
  Array integers(std::int64_t low, std::int64_t high, const Shape& shape, DType dtype = DType::Int64);
  /// All 64 bits, as uint64.
  Array bits(const Shape& shape);

  std::uint64_t seed() const { return seed_; }
  Device device() const { return device_; }
  std::uint64_t draws() const { return draws_; }

 private:
  Array draw(std::string_view function, const Shape& shape, DType dtype, std::uint64_t range = 0);

  std::uint64_t seed_;
  std::uint64_t draws_;
  Device device_;
};

}  // namespace kernsmith
