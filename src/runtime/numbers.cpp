#include "runtime/numbers.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>

namespace kernsmith::detail {
namespace {

__extension__ using Wide = __int128;

template <class T>
T read(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void write(void* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

bool is_whole(DType type) { return type == DType::Bool || is_integer(type); }

Wide read_integer(DType type, const void* from) {
  const bool is_signed = is_signed_integer(type);
  switch (size_of(type)) {
    case 1: return is_signed ? Wide{read<std::int8_t>(from)} : read<std::uint8_t>(from);
    case 2: return is_signed ? Wide{read<std::int16_t>(from)} : read<std::uint16_t>(from);
    case 4: return is_signed ? Wide{read<std::int32_t>(from)} : read<std::uint32_t>(from);
    default: return is_signed ? Wide{read<std::int64_t>(from)} : read<std::uint64_t>(from);
  }
}

std::complex<double> read_floating(DType type, const void* from) {
  switch (type) {
    case DType::Float16: return static_cast<float>(read<Half>(from));
    case DType::Float32: return read<float>(from);
    case DType::Float64: return read<double>(from);
    case DType::Complex64: return read<std::complex<float>>(from);
    case DType::Complex128: return read<std::complex<double>>(from);
    default: return static_cast<double>(read_integer(type, from));
  }
}

bool write_integer(Wide value, DType type, void* to) {
  const std::size_t bits = type == DType::Bool ? 1 : 8 * size_of(type) - is_signed_integer(type);
  if (value >= Wide{1} << bits || value < (is_signed_integer(type) ? -(Wide{1} << bits) : 0)) return false;
  switch (size_of(type)) {
    case 1: write(to, static_cast<std::uint8_t>(value)); break;
    case 2: write(to, static_cast<std::uint16_t>(value)); break;
    case 4: write(to, static_cast<std::uint32_t>(value)); break;
    default: write(to, static_cast<std::uint64_t>(value));
  }
  return true;
}

bool write_real(double value, std::size_t size, void* to) {
  double stored = value;
  if (size == 2) {
    write(to, Half(value));
    stored = static_cast<float>(Half(value));
  } else if (size == 4) {
    write(to, static_cast<float>(value));
    stored = static_cast<float>(value);
  } else {
    write(to, value);
  }
  return std::isinf(stored) == std::isinf(value) && (stored == 0) == (value == 0);
}

}  // namespace

bool convert_number(DType from_type, const void* from, DType to_type, void* to) {
  if (is_whole(to_type)) return is_whole(from_type) && write_integer(read_integer(from_type, from), to_type, to);
  const std::complex<double> value = read_floating(from_type, from);
  if (!is_complex(to_type)) return !is_complex(from_type) && write_real(value.real(), size_of(to_type), to);
  const std::size_t part = size_of(to_type) / 2;
  return write_real(value.real(), part, to) && write_real(value.imag(), part, static_cast<std::byte*>(to) + part);
}

std::complex<double> widen_number(DType type, const void* from) { return read_floating(type, from); }

std::string describe_misfit(DType from_type, const void* from, DType to_type) {
  const std::complex<double> value = read_floating(from_type, from);
  if (is_complex(from_type) && !is_complex(to_type)) return "a complex number";
  if (!is_whole(from_type) && is_whole(to_type)) return fmt::format("the floating number {}", value.real());
  const std::string text = is_whole(from_type)     ? fmt::format("{}", read_integer(from_type, from))
                           : is_complex(from_type) ? fmt::format("{}{:+}j", value.real(), value.imag())
                                                   : fmt::format("{}", value.real());
  return fmt::format("{}, which is outside the range of {}", text, name_of(to_type));
}

}  // namespace kernsmith::detail
