#pragma once

#include <kernsmith/dtype.hpp>
#include <string>

namespace kernsmith::detail {

/// The type of a complex number's parts; any other type itself.
constexpr DType real_type(DType type) {
  return type == DType::Complex64 ? DType::Float32 : type == DType::Complex128 ? DType::Float64 : type;
}

/// Converts one number, if nothing but rounding is lost. A floating number never becomes an integer.
bool convert_number(DType from_type, const void* from, DType to_type, void* to);

/// Any number as the widest type. An integer beyond 2^53 is rounded.
std::complex<double> widen_number(DType type, const void* from);

/// Why `convert_number` refused, such as "the integer 300, which is outside the range of uint8".
std::string describe_misfit(DType from_type, const void* from, DType to_type);

}  // namespace kernsmith::detail
