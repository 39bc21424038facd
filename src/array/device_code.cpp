#include "array/device_code.hpp"

#include <fmt/core.h>

#include "array/types.hpp"
#include "base/embedded.hpp"

namespace kernsmith::detail {
namespace {

DType computed_as(DType type) {
  return type == DType::Bool ? DType::UInt8 : type == DType::Float16 ? DType::Float32 : type;
}

// The macros through which a file of functions sees its type; common.h lists them.
std::string describe(DType type) {
  const std::size_t size = size_of(real_type(type));
  return fmt::format(
      "#define T {}\n#define R {}\n#define U {}\n#define BITS {}\n#define SIGNED {}\n#define F(name) name##_{}\n",
      value_type(type), value_type(real_type(type)), value_type(size == 8 ? DType::UInt64 : DType::UInt32), 8 * size,
      static_cast<int>(is_signed_integer(type)), name_of(type));
}

}  // namespace

std::string_view value_type(DType type) {
  constexpr std::string_view names[] = {
      "unsigned char", "signed char",        "short", "int",   "long long", "unsigned char", "unsigned short",
      "unsigned",      "unsigned long long", "float", "float", "double",    "float2",        "double2"};
  return names[static_cast<int>(type)];
}

std::string_view storage_type(DType type) { return type == DType::Float16 ? "unsigned short" : value_type(type); }

std::string unpack(DType type, std::string_view element) {
  if (type == DType::Float16) return fmt::format("ks_half_value({})", element);
  return type == DType::Bool ? fmt::format("({} != 0)", element) : std::string(element);
}

std::string pack(DType type, std::string_view value) {
  return type == DType::Float16 ? fmt::format("ks_half_bits({})", value) : std::string(value);
}

std::string round_to_half(std::string_view value) { return unpack(DType::Float16, pack(DType::Float16, value)); }

std::string DeviceCode::call(std::string_view function, DType family, std::string_view arguments) {
  wanted_[computed_as(family)].emplace(function);
  return fmt::format("{}_{}({})", function, name_of(computed_as(family)), arguments);
}

std::string DeviceCode::convert(std::string_view value, DType from, DType to) {
  if (from == to) return std::string(value);
  if (to == DType::Bool) return call("is_true", from, value);
  const std::string real = is_complex(from) ? fmt::format("{}.x", value) : std::string(value);
  if (is_complex(to)) return call("from_parts", to, real + (is_complex(from) ? fmt::format(", {}.y", value) : ", 0"));
  if (to == DType::Float16) return round_to_half(real_type(from) == DType::Float64 ? real : "(float)" + real);
  const bool truncates = is_integer(to) && kind_of(from) >= 2;
  return fmt::format("({}){}", value_type(to),
                     truncates ? call(to == DType::UInt64 ? "to_unsigned" : "to_signed", real_type(from), real) : real);
}

std::string DeviceCode::definitions() const {
  std::string text;
  source::NameSet all;
  for (auto [type, names] : wanted_) {
    const char* file = is_complex(type) ? "complex" : is_floating(type) ? "reals" : "integers";
    const std::string own = source::select_prelude(fmt::format("array/kernels/functions/{}.h", file), names);
    const std::string shared = source::select_prelude("array/kernels/functions/any_type.h", names);
    text += describe(type) + shared + own + "#undef T\n#undef R\n#undef U\n#undef BITS\n#undef SIGNED\n#undef F\n";
    all.merge(names);
  }
  text.insert(0, source::select_prelude("array/kernels/functions/common.h", all));
  if (all.contains("ks_philox")) text.insert(0, embedded_file("base/philox.h"));
  return text;
}

}  // namespace kernsmith::detail
