#pragma once

#include <kernsmith/array.hpp>
#include <kernsmith/boundary.hpp>
#include <string_view>

/// The shapes and types of images.
namespace kernsmith::imaging::detail {

struct Extents {
  std::int64_t height = 0;
  std::int64_t width = 0;
  std::int64_t channels = 1;
};

/// Throws ArgumentError unless it gives every pixel a value.
void check_mode(Boundary mode);

/// Throws ArgumentError, which calls the array `what`, unless it is a real image within the limits.
Extents extents_of(const Array& image, std::string_view what = "the image");

/// Throws ArgumentError unless `other`, which it calls `what`, is on `device`.
void check_device(const Array& other, const Device& device, std::string_view what);

/// The lowest and highest finite values, as far as a double holds them.
std::pair<double, double> range_of(DType dtype);

/// `wanted`, or else `own` with float32 for bool. Throws ArgumentError for one that no kernel writes.
DType result_type_of(DType own, std::optional<DType> wanted);
/// What a kernel writes for a result of that type.
inline DType stored_type(DType result) { return result == DType::Float16 ? DType::Float32 : result; }

/// float32 if that holds all values of these types, else float64. Throws UnsupportedError if the device lacks it.
DType real_type_of(std::initializer_list<DType> types, const Device& device);

/// Contiguous, and of a type that kernels read.
Array readable(const Array& image);

/// `values` itself if it has that type. Integers are rounded and clipped.
Array converted(const Array& values, DType dtype);

}  // namespace kernsmith::imaging::detail
