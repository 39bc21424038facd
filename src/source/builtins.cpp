#include "source/builtins.hpp"

#include <algorithm>

namespace kernsmith::source {

std::optional<VectorType> vector_type(std::string_view name, Language language) {
  static constexpr VectorType stems[] = {{"char", "signed char", DType::Int8},
                                         {"uchar", "unsigned char", DType::UInt8},
                                         {"short", "short", DType::Int16},
                                         {"ushort", "unsigned short", DType::UInt16},
                                         {"int", "int", DType::Int32},
                                         {"uint", "unsigned", DType::UInt32},
                                         {"long", "long", DType::Int64},
                                         {"ulong", "unsigned long", DType::UInt64},
                                         {"longlong", "long long", DType::Int64},
                                         {"ulonglong", "unsigned long long", DType::UInt64},
                                         {"float", "float", DType::Float32},
                                         {"double", "double", DType::Float64},
                                         {"half", "half", DType::Float16}};
  const std::size_t digits = name.find_first_of("12348");
  if (digits == std::string_view::npos) return std::nullopt;
  const std::string_view count = name.substr(digits);
  const bool opencl = language == Language::OpenCL;
  if (!(count == "2" || count == "3" || count == "4" || (opencl ? count == "8" || count == "16" : count == "1"))) {
    return std::nullopt;
  }
  for (VectorType type : stems) {
    if (type.stem != name.substr(0, digits) || (opencl ? type.stem.ends_with("longlong") : type.stem == "half"))
      continue;
    type.lanes = count == "16" ? 16 : count[0] - '0';
    type.size = size_of(type.dtype) * (opencl && type.lanes == 3 ? 4 : type.lanes);
    type.alignment = opencl ? type.size : type.lanes == 3 ? size_of(type.dtype) : std::min<std::size_t>(type.size, 16);
    return type;
  }
  return std::nullopt;
}

std::string_view standard_typedef(std::string_view name) {
  static constexpr std::pair<std::string_view, std::string_view> typedefs[] = {
      {"int8_t", "signed char"},    {"uint8_t", "unsigned char"},
      {"int16_t", "short"},         {"uint16_t", "unsigned short"},
      {"int32_t", "int"},           {"uint32_t", "unsigned"},
      {"int64_t", "long long"},     {"uint64_t", "unsigned long long"},
      {"intptr_t", "long long"},    {"uintptr_t", "unsigned long long"},
      {"ssize_t", "long"},          {"ptrdiff_t", "long"},
      {"size_t", "unsigned long"},  {"uchar", "unsigned char"},
      {"ushort", "unsigned short"}, {"uint", "unsigned"},
      {"ulong", "unsigned long"}};
  for (const auto& [word, definition] : typedefs) {
    if (word == name) return definition;
  }
  return {};
}

bool is_math_function(std::string_view name) {
  static const Words words(
      "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi erf erfc erfcinv erfcx erfinv exp "
      "exp10 "
      "exp2 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb j0 j1 jn ldexp lgamma llrint llround log log10 "
      "log1p log2 logb lrint lround modf nearbyint nextafter norm3d norm4d normcdf normcdfinv pow rcbrt remainder "
      "remquo "
      "rhypot rint rnorm3d rnorm4d round rsqrt scalbn sin sincos sincospi sinh sinpi sqrt tan tanh tgamma trunc y0 y1 "
      "yn");
  return words(name);
}

bool is_barrier(const Token& token) {
  static const Words words(
      "__syncthreads __syncthreads_count __syncthreads_and __syncthreads_or barrier work_group_barrier "
      "wait_group_events this_thread_block");
  return words(token);
}

bool is_warp_operation(const Token& token) {
  static const Words words(
      "__syncwarp __activemask __any __all __any_sync __all_sync __ballot __ballot_sync "
      "tiled_partition coalesced_threads");
  return token.is_identifier() && (words(token) || token.text.starts_with("__shfl") ||
                                   token.text.starts_with("__match_") || token.text.starts_with("__reduce_"));
}

}  // namespace kernsmith::source
