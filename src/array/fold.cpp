#include "array/fold.hpp"

#include <fmt/core.h>

#include "array/types.hpp"

namespace kernsmith::detail {
namespace {

std::string extreme(DType type, bool highest) {
  if (kind_of(type) >= 2) return highest ? "INFINITY" : "-INFINITY";
  if (type == DType::Bool) return highest ? "1" : "0";
  const std::uint64_t most = ~std::uint64_t{0} >> (64 - 8 * size_of(type) + is_signed_integer(type));
  return highest ? fmt::format("{}ull", most) : is_signed_integer(type) ? fmt::format("(-{}ll - 1)", most) : "0";
}

}  // namespace

std::string Fold::code(DeviceCode& functions) const {
  const bool least = kind == Least || kind == PlaceOfLeast;
  const std::string start = kind == Product ? "1" : kind <= Mean ? "0" : extreme(total, least);
  std::string type(value_type(total));
  std::string neutral = is_complex(total)
                            ? functions.call("from_parts", total, start + ", " + (kind <= Product ? "0" : start))
                            : fmt::format("({}){}", type, start);
  std::string lifted = functions.convert("value", value, total);
  std::string combine;
  std::string finish;
  if (finds_place()) {
    type = fmt::format("struct {{ {} value; long long index; }}", type);
    neutral = fmt::format("{{{}, 9223372036854775807ll}}", neutral);
    lifted = "{value, index}";
    combine = fmt::format(
        "const bool a_is_nan = {}, b_is_nan = {};\n"
        "  const bool later = a_is_nan || b_is_nan ? b_is_nan && (!a_is_nan || b.index < a.index)\n"
        "                                          : {} || ({} && b.index < a.index);\n"
        "  return later ? b : a;",
        functions.call("isnan", total, "a.value"), functions.call("isnan", total, "b.value"),
        functions.call(least ? "less" : "greater", total, "b.value, a.value"),
        functions.call("equal", total, "a.value, b.value"));
    finish = "return total.index;";
  } else {
    const char* function = kind == Product ? "multiply" : kind <= Mean ? "add" : least ? "minimum" : "maximum";
    combine = fmt::format("return {};", functions.call(function, total, "a, b"));
    if (kind == Mean) finish = is_complex(total) ? "total.x /= count, total.y /= count; " : "total /= count; ";
    finish += fmt::format("return {};", functions.convert("total", total, result));
  }
  return fmt::format(
      "typedef {} ks_total;\n"
      "__device__ inline ks_total ks_neutral() {{ ks_total total = {}; return total; }}\n"
      "__device__ inline ks_total ks_lift(ks_value value, long long index) {{ ks_total total = {}; return total; }}\n"
      "__device__ inline ks_total ks_combine(ks_total a, ks_total b) {{\n  {}\n}}\n"
      "__device__ inline ks_result ks_finish(ks_total total, long long count) {{ {} }}\n",
      type, neutral, lifted, combine, finish);
}

}  // namespace kernsmith::detail
