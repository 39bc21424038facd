#pragma once

#include <cstdint>
#include <kernsmith/parameter.hpp>

namespace kernsmith::source {

/// A type as one number, the form in which compilers report it. prelude/probe.h writes the same layout.
using TypeCode = std::uint64_t;

namespace type_code {

constexpr TypeCode size_mask = (TypeCode{1} << 40) - 1;
constexpr int dtype_shift = 40;      ///< The DType plus one; 0 for a struct or void.
constexpr int alignment_shift = 48;  ///< 8 bits.
constexpr TypeCode pointer = TypeCode{1} << 56;
constexpr TypeCode is_const = TypeCode{1} << 57;
constexpr TypeCode plain_char = TypeCode{1} << 58;
constexpr TypeCode padded = TypeCode{1} << 59;   ///< Three lanes in the room of four.
constexpr TypeCode address = TypeCode{1} << 60;  ///< The number, or the one pointed to, is a pointer.

constexpr TypeCode of(DType dtype, std::size_t size, std::size_t alignment) {
  return size | (static_cast<TypeCode>(dtype) + 1) << dtype_shift | TypeCode{alignment} << alignment_shift;
}

inline Parameter decode(TypeCode code) {
  Parameter parameter{.kind = (code & pointer) != 0 ? Parameter::Kind::Pointer : Parameter::Kind::Value,
                      .size = code & size_mask,
                      .alignment = std::max<std::size_t>(1, code >> alignment_shift & 0xff),
                      .is_const = (code & is_const) != 0,
                      .is_char = (code & plain_char) != 0};
  if (const TypeCode dtype = code >> dtype_shift & 0xff; dtype != 0) {
    parameter.dtype = static_cast<DType>(dtype - 1);
    parameter.lanes = parameter.size / size_of(*parameter.dtype);
    if ((code & padded) != 0 && parameter.lanes == 4) parameter.lanes = 3;
  }
  return parameter;
}

}  // namespace type_code
}  // namespace kernsmith::source
