#pragma once

#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "io/host_array.hpp"

namespace kernsmith::io {

/// Calls `function` with a value of the C++ type of `dtype`.
template <class Function>
auto with_element_type(DType dtype, Function function) {
  switch (dtype) {
    case DType::Bool: return function(bool{});
    case DType::Int8: return function(std::int8_t{});
    case DType::Int16: return function(std::int16_t{});
    case DType::Int32: return function(std::int32_t{});
    case DType::Int64: return function(std::int64_t{});
    case DType::UInt8: return function(std::uint8_t{});
    case DType::UInt16: return function(std::uint16_t{});
    case DType::UInt32: return function(std::uint32_t{});
    case DType::UInt64: return function(std::uint64_t{});
    case DType::Float16: return function(Half{});
    case DType::Float32: return function(float{});
    case DType::Float64: return function(double{});
    case DType::Complex64: return function(std::complex<float>{});
    case DType::Complex128: break;
  }
  return function(std::complex<double>{});
}

inline std::size_t element_count(const HostArray& array) { return array.data.size() / size_of(array.dtype); }

inline std::string_view bytes_of(const HostArray& array) {
  return {reinterpret_cast<const char*>(array.data.data()), array.data.size()};
}

template <Element T>
T get_element(const HostArray& array, std::size_t index) {
  if constexpr (std::is_same_v<T, bool>) {
    return array.data[index] != std::byte{0};
  } else {
    T value;
    std::memcpy(&value, array.data.data() + index * sizeof(T), sizeof(T));
    return value;
  }
}

template <Element T>
void set_element(HostArray& array, std::size_t index, T value) {
  std::memcpy(array.data.data() + index * sizeof(T), &value, sizeof(T));
}

/// `value` as a To; nothing if that would change it beyond rounding.
template <Element To, Element From>
std::optional<To> narrow(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (std::is_same_v<From, Half>) {
    return narrow<To>(static_cast<float>(value));
  } else if constexpr (std::is_same_v<From, bool>) {
    return narrow<To>(static_cast<std::uint8_t>(value));
  } else if constexpr (is_complex(dtype_of<To>())) {
    if constexpr (is_complex(dtype_of<From>())) {
      const auto real = narrow<typename To::value_type>(value.real());
      const auto imaginary = narrow<typename To::value_type>(value.imag());
      if (real && imaginary) return To(*real, *imaginary);
    } else if (const auto real = narrow<typename To::value_type>(value)) {
      return To(*real);
    }
  } else if constexpr (is_complex(dtype_of<From>())) {
    if (value.imag() == 0) return narrow<To>(value.real());
  } else if constexpr (std::is_same_v<To, bool>) {
    if (value == 0 || value == 1) return value == 1;
  } else if constexpr (std::is_same_v<To, Half>) {
    const Half rounded(static_cast<double>(value));
    if (std::isfinite(static_cast<float>(rounded)) == std::isfinite(value)) return rounded;
  } else if constexpr (std::is_floating_point_v<To>) {
    const auto rounded = static_cast<To>(value);
    if (std::isfinite(rounded) == std::isfinite(value)) return rounded;
  } else if constexpr (std::is_floating_point_v<From>) {
    // The largest To may not be a From, but the power of two after it is.
    constexpr From end = 2 * static_cast<From>(To{1} << (std::numeric_limits<To>::digits - 1));
    constexpr From begin = std::is_signed_v<To> ? -end : 0;
    if (value >= begin && value < end && value == std::trunc(value)) return static_cast<To>(value);
  } else if (std::in_range<To>(value)) {
    return static_cast<To>(value);
  }
  return std::nullopt;
}

/// The bytes in an array of `shape`; nothing if an extent is negative or the product overflows.
std::optional<std::size_t> byte_count(const Shape& shape, std::size_t item_size);

/// Makes room for the array's shape without touching it, and returns the bytes. Throws std::bad_alloc.
std::size_t reserve(HostArray& array);

/// An array of zeros. Throws std::bad_alloc.
HostArray allocate(DType dtype, Shape shape);

/// Appends an element with the fewest digits that read back to it; a complex one as "(1+2j)".
void append_element(std::string& text, const HostArray& array, std::size_t index);

/// Such as "element [1, 2] is 0.5".
std::string describe_element(const HostArray& array, std::size_t index);

}  // namespace kernsmith::io
