#include "source/preprocess/headers.hpp"

#include <array>
#include <mutex>

#include "base/errors.hpp"

namespace kernsmith::source {
namespace {

constexpr std::string_view common_macros = R"(NULL 0
INFINITY (__builtin_huge_valf())
HUGE_VALF (__builtin_huge_valf())
HUGE_VAL (__builtin_huge_val())
NAN (__builtin_nanf(""))
MAXFLOAT 3.40282346638528859812e+38f
FLT_RADIX 2
CHAR_BIT 8
CHAR_MIN (-128)
CHAR_MAX 127
SCHAR_MIN (-128)
SCHAR_MAX 127
UCHAR_MAX 255
SHRT_MIN (-32768)
SHRT_MAX 32767
USHRT_MAX 65535
INT_MIN (-2147483647-1)
INT_MAX 2147483647
UINT_MAX 4294967295U
LONG_MIN (-9223372036854775807L-1)
LONG_MAX 9223372036854775807L
ULONG_MAX 18446744073709551615UL
)";

constexpr std::string_view cuda_macros = R"(__CUDACC__ 1
__CUDACC_RTC__ 1
__cplusplus 201703L
LLONG_MIN (-9223372036854775807LL-1)
LLONG_MAX 9223372036854775807LL
ULLONG_MAX 18446744073709551615ULL
INT8_MIN SCHAR_MIN
INT8_MAX SCHAR_MAX
UINT8_MAX UCHAR_MAX
INT16_MIN SHRT_MIN
INT16_MAX SHRT_MAX
UINT16_MAX USHRT_MAX
INT32_MIN INT_MIN
INT32_MAX INT_MAX
UINT32_MAX UINT_MAX
INT64_MIN LLONG_MIN
INT64_MAX LLONG_MAX
UINT64_MAX ULLONG_MAX
SIZE_MAX ULONG_MAX
INT32_C(x) x
UINT32_C(x) x##U
INT64_C(x) x##LL
UINT64_C(x) x##ULL
CUDART_PI M_PI
CUDART_PI_F 3.14159265358979323846f
CUDART_PIO2 M_PI_2
CUDART_PIO2_F 1.57079632679489661923f
CUDART_PIO4 M_PI_4
CUDART_PIO4_F 0.78539816339744830962f
CUDART_SQRT_TWO M_SQRT2
CUDART_SQRT_TWO_F 1.41421356237309504880f
CUDART_LN2 M_LN2
CUDART_LN2_F 0.69314718055994530942f
CUDART_INF HUGE_VAL
CUDART_INF_F INFINITY
CUDART_NAN ((double)NAN)
CUDART_NAN_F NAN
CUDART_MAX_NORMAL_F MAXFLOAT
offsetof(type, member) ((size_t)&((type*)0)->member)
)";

constexpr std::string_view opencl_macros = R"(__OPENCL_VERSION__ 120
__OPENCL_C_VERSION__ 120
__ENDIAN_LITTLE__ 1
CL_VERSION_1_0 100
CL_VERSION_1_1 110
CL_VERSION_1_2 120
CL_VERSION_2_0 200
CL_VERSION_3_0 300
)";

constexpr std::pair<std::string_view, std::string_view> math_constants[] = {
    {"M_E", "2.7182818284590452354"},       {"M_LOG2E", "1.4426950408889634074"},
    {"M_LOG10E", "0.43429448190325182765"}, {"M_LN2", "0.69314718055994530942"},
    {"M_LN10", "2.30258509299404568402"},   {"M_PI", "3.14159265358979323846"},
    {"M_PI_2", "1.57079632679489661923"},   {"M_PI_4", "0.78539816339744830962"},
    {"M_1_PI", "0.31830988618379067154"},   {"M_2_PI", "0.63661977236758134308"},
    {"M_SQRT2", "1.41421356237309504880"},  {"M_2_SQRTPI", "1.12837916709551257390"},
    {"M_SQRT1_2", "0.70710678118654752440"}};

// In the order of Precision.
std::string float_limits(std::string_view prefix, Precision precision) {
  constexpr std::string_view names[] = {"MAX", "MIN", "EPSILON", "MANT_DIG", "DIG", "MAX_EXP", "MIN_EXP"};
  constexpr std::string_view values[3][7] = {
      {"65504.0f", "6.103515625e-5f", "9.765625e-4f", "11", "3", "16", "(-13)"},
      {"3.40282346638528859812e+38f", "1.17549435082228750797e-38f", "1.1920928955078125e-7f", "24", "6", "128",
       "(-125)"},
      {"1.7976931348623157e+308", "2.2250738585072014e-308", "2.2204460492503131e-16", "53", "15", "1024", "(-1021)"}};
  std::string lines;
  for (int i = 0; i < 7; ++i)
    lines += fmt::format("{}_{} {}\n", prefix, names[i], values[static_cast<int>(precision)][i]);
  return lines;
}

}  // namespace

HeaderKind classify_header(std::string_view name) {
  static const Words standard(
      "algorithm array bit complex concepts functional initializer_list limits numbers numeric optional span tuple "
      "type_traits utility variant");
  static const Words implied(R"(
      assert.h ctype.h errno.h float.h inttypes.h limits.h locale.h malloc.h math.h memory.h signal.h stdarg.h stdbool.h
      stddef.h stdint.h stdio.h stdlib.h string.h strings.h time.h cassert cctype cerrno cfloat cinttypes climits cmath
      csignal cstdarg cstddef cstdint cstdio cstdlib cstring ctime any atomic bitset chrono condition_variable deque
      exception filesystem fstream future iomanip ios iosfwd iostream istream iterator list map memory mutex new ostream
      queue random regex set sstream stack stdexcept string string_view thread typeinfo unordered_map unordered_set
      valarray vector conio.h dirent.h dlfcn.h fcntl.h getopt.h mpi.h omp.h pthread.h unistd.h windows.h Python.h
      builtin_types.h cublas.h cublas_v2.h cuda.h cuda_device_runtime_api.h cuda_gl_interop.h cuda_profiler_api.h
      cuda_runtime.h cuda_runtime_api.h cudnn.h cufft.h curand.h cusolverDn.h cusparse.h cusparse_v2.h
      device_atomic_functions.h device_functions.h device_launch_parameters.h driver_types.h helper_cuda.h
      helper_functions.h helper_timer.h math_constants.h math_functions.h nccl.h nvToolsExt.h nvml.h nvrtc.h
      vector_functions.h vector_types.h cuComplex.h cuda_fp16.h curand_kernel.h)");
  if (standard(name)) return HeaderKind::Standard;
  if (implied(name)) return HeaderKind::Implied;
  for (const std::string_view prefix : {"sys/", "bits/", "GL/", "CL/", "nvtx3/", "opencv2/"}) {
    if (name.starts_with(prefix)) return HeaderKind::Implied;
  }
  for (const std::string_view prefix : {"cub/", "thrust/", "cuda/", "cooperative_groups", "cuda_bf16.h", "cuda_fp8.h",
                                        "cuda_pipeline", "cuda_awbarrier", "mma.h"}) {
    if (name.starts_with(prefix)) return HeaderKind::Toolkit;
  }
  return HeaderKind::Unknown;
}

const MacroTable& standard_macros(Language language, std::optional<Precision> precision) {
  static std::array<std::once_flag, 8> built;
  static std::array<const MacroTable*, 8> tables;
  const bool opencl = language == Language::OpenCL;
  const int index = (opencl ? 4 : 0) + (precision ? static_cast<int>(*precision) : 3);
  std::call_once(built.at(index), [&] {
    std::string lines = std::string(common_macros) + std::string(opencl ? opencl_macros : cuda_macros);
    for (const auto& [name, digits] : math_constants) {
      lines += fmt::format("{} {}\n", name, digits);
      if (opencl) lines += fmt::format("{}_F {}f\n", name, digits);
    }
    lines += float_limits("FLT", precision.value_or(Precision::Single));
    lines += float_limits("DBL", precision.value_or(Precision::Double));
    tables.at(index) = new MacroTable(macro_table(lines));
  });
  return *tables.at(index);
}

}  // namespace kernsmith::source
