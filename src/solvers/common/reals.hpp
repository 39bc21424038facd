#pragma once

#include <kernsmith/array.hpp>

/// The precision of a solver's arithmetic, and arrays in it.
namespace kernsmith::solvers {

/// The one that was asked for, or else the best that has `dtype`.
Device device_for(const std::optional<Device>& asked, DType dtype = DType::Float32);

/// Throws unless `dtype` is float32, or float64 on a device that has it.
void check_precision(DType dtype, const Device& device);

/// A 1-D array of float32 or float64, and back from any such array, with no kernel to compile.
Array upload_reals(const std::vector<double>& numbers, DType dtype, const Device& device);
std::vector<double> download_reals(const Array& array);

/// float64 if the device has it.
DType widest_real(const Device& device);

/// `values` as float32 or float64: float16 becomes the first, and integers the widest. Throws ArgumentError for complex
/// numbers, which starts with `operation`.
Array as_reals(const Array& values, std::string_view operation);

/// Where the first element of `mask` that is true stands, such as "[3, 4]", and what `values` has there.
std::pair<std::string, double> first_marked(const Array& mask, const Array& values);

}  // namespace kernsmith::solvers
