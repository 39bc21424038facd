#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <vector>

namespace kernsmith {

/// The type of an array's elements. Values are only ever appended.
enum class DType : std::uint8_t {
  Bool,
  Int8,
  Int16,
  Int32,
  Int64,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  Float16,
  Float32,
  Float64,
  Complex64,
  Complex128,
};

/// Extents of the axes, outermost first. Also used for strides.
using Shape = std::vector<std::int64_t>;

/// An IEEE binary16 number on the host, for storage only.
struct Half {
  std::uint16_t bits = 0;

  Half() = default;
  /// Rounds to the nearest half, ties to even.
  explicit Half(double value);
  explicit operator float() const;
};

/// Bytes in one element.
constexpr std::size_t size_of(DType type) {
  constexpr std::uint8_t sizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8, 8, 16};
  return sizes[static_cast<int>(type)];
}

constexpr bool is_signed_integer(DType type) { return type >= DType::Int8 && type <= DType::Int64; }
constexpr bool is_unsigned_integer(DType type) { return type >= DType::UInt8 && type <= DType::UInt64; }
constexpr bool is_integer(DType type) { return is_signed_integer(type) || is_unsigned_integer(type); }
constexpr bool is_floating(DType type) { return type >= DType::Float16 && type <= DType::Float64; }
constexpr bool is_complex(DType type) { return type == DType::Complex64 || type == DType::Complex128; }

/// NumPy's name for the type, such as "float32".
std::string_view name_of(DType type);

/// The inverse of `name_of`. Throws ArgumentError for any other name.
DType parse_dtype(std::string_view name);

/// A C++ type that has a DType.
template <class T>
concept Element = (std::is_arithmetic_v<T> && sizeof(T) <= 8) || std::is_same_v<T, Half> ||
                  std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>;

template <Element T>
constexpr DType dtype_of() {
  if constexpr (std::is_same_v<T, bool>) {
    return DType::Bool;
  } else if constexpr (std::is_integral_v<T>) {
    constexpr int step = (sizeof(T) > 1) + (sizeof(T) > 2) + (sizeof(T) > 4);
    return static_cast<DType>(static_cast<int>(std::is_signed_v<T> ? DType::Int8 : DType::UInt8) + step);
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? DType::Float32 : DType::Float64;
  } else if constexpr (std::is_same_v<T, Half>) {
    return DType::Float16;
  } else {
    return sizeof(T) == 8 ? DType::Complex64 : DType::Complex128;
  }
}

}  // namespace kernsmith
