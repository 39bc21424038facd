// OpenCL's built-in functions as C++, on top of CUDA's. KS_BASE is the namespace of those.
#define KS_AXIS(v, axis, otherwise) \
  (axis == 0 ? KS_BASE::v.x : axis == 1 ? KS_BASE::v.y : axis == 2 ? KS_BASE::v.z : otherwise)
inline unsigned long get_local_id(unsigned axis) { return KS_AXIS(threadIdx, axis, 0); }
inline unsigned long get_group_id(unsigned axis) { return KS_AXIS(blockIdx, axis, 0); }
inline unsigned long get_local_size(unsigned axis) { return KS_AXIS(blockDim, axis, 1); }
inline unsigned long get_num_groups(unsigned axis) { return KS_AXIS(gridDim, axis, 1); }
inline unsigned long get_global_id(unsigned axis) {
#ifdef KS_COLUMN
  if (axis == 0) return KS_COLUMN((unsigned long)blockIdx.x * blockDim.x + threadIdx.x);
#endif
  return get_group_id(axis) * get_local_size(axis) + get_local_id(axis);
}
inline unsigned long get_global_size(unsigned axis) { return get_num_groups(axis) * get_local_size(axis); }
inline unsigned long get_global_offset(unsigned) { return 0; }
inline unsigned get_work_dim() { return get_global_size(2) > 1 ? 3 : get_global_size(1) > 1 ? 2 : 1; }

// @ half
typedef ks_half half;

// @ barrier work_group_barrier wait_group_events async_work_group_* CLK_* cl_mem_fence_flags event_t
enum { CLK_LOCAL_MEM_FENCE = 1, CLK_GLOBAL_MEM_FENCE = 2 };
typedef unsigned cl_mem_fence_flags;
typedef int event_t;
inline void barrier(unsigned) { __syncthreads(); }
inline void work_group_barrier(unsigned) { __syncthreads(); }
inline void wait_group_events(int, event_t*) { __syncthreads(); }
template <class T>
event_t async_work_group_copy(T* to, const T* from, unsigned long count, event_t) {
  const unsigned long threads = get_local_size(0) * get_local_size(1) * get_local_size(2);
  unsigned long i = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
  for (; i < count; i += threads) to[i] = from[i];
  return 0;
}

// @ mem_fence read_mem_fence write_mem_fence prefetch
inline void mem_fence(unsigned) { __threadfence(); }
inline void read_mem_fence(unsigned) { __threadfence(); }
inline void write_mem_fence(unsigned) { __threadfence(); }
inline void prefetch(const void*, unsigned long) {}

// @ ks_bind_local
template <class T>
void ks_bind_local(T*& pointer) {
  pointer = (T*)((char*)ks_dynamic_shared() + (unsigned long)pointer);
}

// @ ks_map ks_common ks_working
// The type in which a call is worked out: that of the first vector among its arguments, or else C's common type.
template <class A, class... Rest>
struct ks_common {
  typedef A type;
};
template <class A, class... Rest>
struct ks_common<A, A, Rest...> : ks_common<A, Rest...> {};
template <class A, class B, class... Rest>
struct ks_common<A, B, Rest...>
    : ks_common<typename ks_choose<(ks_traits<A>::lanes > 1), A,
                                   typename ks_choose<(ks_traits<B>::lanes > 1), B,
                                                      decltype(typename ks_traits<A>::element() +
                                                               typename ks_traits<B>::element())>::type>::type,
                Rest...> {};

// A half is worked out as a float.
template <class T>
using ks_working = typename ks_choose<__is_class(T), float, T>::type;

// Applies f to each lane. A bool comes back as OpenCL's truth value: 1 from scalars, and -1 in a vector.
template <class F, class... A>
auto ks_map(F f, A... a) {
  typedef ks_traits<typename ks_common<A...>::type> Shape;
  typedef typename Shape::element E;
  const auto lane = [&](int i) { return f((ks_working<E>)ks_lane(a, i)...); };
  typedef decltype(lane(0)) R;
  if constexpr (ks_numbers<R>::code == ks_numbers<bool>::code) {
    typedef typename ks_choose<Shape::lanes == 1, int, ks_signed<sizeof(E)>>::type Truth;
    return ks_generate<Truth, Shape::lanes>([&](int i) { return lane(i) ? (Shape::lanes == 1 ? 1 : -1) : 0; });
  } else {
    return ks_generate<typename ks_choose<ks_numbers<R>::code == ks_numbers<ks_working<E>>::code, E, R>::type,
                       Shape::lanes>(lane);
  }
}

// @ KS_MAP1
#define KS_MAP1(name, ...)       \
  template <class A>             \
  auto name(A a) {               \
    return ks_map(               \
        [](auto x) {             \
          typedef decltype(x) T; \
          (void)sizeof(T);       \
          return __VA_ARGS__;    \
        },                       \
        a);                      \
  }
// @ KS_MAP2
#define KS_MAP2(name, ...)       \
  template <class A, class B>    \
  auto name(A a, B b) {          \
    return ks_map(               \
        [](auto x, auto y) {     \
          typedef decltype(x) T; \
          (void)sizeof(T);       \
          return __VA_ARGS__;    \
        },                       \
        a, b);                   \
  }
// @ KS_MAP3
#define KS_MAP3(name, ...)             \
  template <class A, class B, class C> \
  auto name(A a, B b, C c) {           \
    return ks_map(                     \
        [](auto x, auto y, auto z) {   \
          typedef decltype(x) T;       \
          (void)sizeof(T);             \
          return __VA_ARGS__;          \
        },                             \
        a, b, c);                      \
  }

// @ ks_limits
template <class T>
struct ks_limits {
  static constexpr bool is_signed = (T)-1 < (T)1;
  static constexpr T max = (T)((ks_unsigned<sizeof(T)>)-1 >> is_signed);
  static constexpr T min = (T)~max;
};

// @ ks_saturate
template <class T, class A>
T ks_saturate(A value) {
  if (value != value) return 0;
  if constexpr ((A)0.5 != 0) {
    return value <= (A)ks_limits<T>::min   ? ks_limits<T>::min
           : value >= (A)ks_limits<T>::max ? ks_limits<T>::max
                                           : (T)value;
  } else {
    if (value < 1) return (long)value < (long)ks_limits<T>::min ? ks_limits<T>::min : (T)value;
    return (unsigned long)value > (unsigned long)ks_limits<T>::max ? ks_limits<T>::max : (T)value;
  }
}

// @ ks_high_product
template <class T>
T ks_high_product(T x, T y) {
  if constexpr (sizeof(T) < 8) {
    typedef typename ks_choose<ks_limits<T>::is_signed, long, unsigned long>::type Wide;
    return (T)((Wide)x * (Wide)y >> 8 * sizeof(T));
  } else {
    return ks_limits<T>::is_signed ? (T)__mul64hi(x, y) : (T)__umul64hi(x, y);
  }
}

KS_MAP1(acos, KS_BASE::acos(x));
KS_MAP1(acosh, KS_BASE::acosh(x));
KS_MAP1(asin, KS_BASE::asin(x));
KS_MAP1(asinh, KS_BASE::asinh(x));
KS_MAP1(atan, KS_BASE::atan(x));
KS_MAP1(atanh, KS_BASE::atanh(x));
KS_MAP1(cbrt, KS_BASE::cbrt(x));
KS_MAP1(ceil, KS_BASE::ceil(x));
KS_MAP1(cos, KS_BASE::cos(x));
KS_MAP1(cosh, KS_BASE::cosh(x));
KS_MAP1(cospi, KS_BASE::cospi(x));
KS_MAP1(erf, KS_BASE::erf(x));
KS_MAP1(erfc, KS_BASE::erfc(x));
KS_MAP1(exp, KS_BASE::exp(x));
KS_MAP1(exp2, KS_BASE::exp2(x));
KS_MAP1(exp10, KS_BASE::exp10(x));
KS_MAP1(expm1, KS_BASE::expm1(x));
KS_MAP1(fabs, KS_BASE::fabs(x));
KS_MAP1(floor, KS_BASE::floor(x));
KS_MAP1(lgamma, KS_BASE::lgamma(x));
KS_MAP1(log, KS_BASE::log(x));
KS_MAP1(log2, KS_BASE::log2(x));
KS_MAP1(log10, KS_BASE::log10(x));
KS_MAP1(log1p, KS_BASE::log1p(x));
KS_MAP1(logb, KS_BASE::logb(x));
KS_MAP1(rint, KS_BASE::rint(x));
KS_MAP1(round, KS_BASE::round(x));
KS_MAP1(rsqrt, KS_BASE::rsqrt(x));
KS_MAP1(sin, KS_BASE::sin(x));
KS_MAP1(sinh, KS_BASE::sinh(x));
KS_MAP1(sinpi, KS_BASE::sinpi(x));
KS_MAP1(sqrt, KS_BASE::sqrt(x));
KS_MAP1(tan, KS_BASE::tan(x));
KS_MAP1(tanh, KS_BASE::tanh(x));
KS_MAP1(tgamma, KS_BASE::tgamma(x));
KS_MAP1(trunc, KS_BASE::trunc(x));
KS_MAP1(ilogb, KS_BASE::ilogb(x));
KS_MAP2(atan2, KS_BASE::atan2(x, y));
KS_MAP2(copysign, KS_BASE::copysign(x, y));
KS_MAP2(fdim, KS_BASE::fdim(x, y));
KS_MAP2(fmax, KS_BASE::fmax(x, y));
KS_MAP2(fmin, KS_BASE::fmin(x, y));
KS_MAP2(fmod, KS_BASE::fmod(x, y));
KS_MAP2(hypot, KS_BASE::hypot(x, y));
KS_MAP2(nextafter, KS_BASE::nextafter(x, y));
KS_MAP2(pow, KS_BASE::pow(x, y));
KS_MAP2(remainder, KS_BASE::remainder(x, y));
KS_MAP2(powr, KS_BASE::pow(x, y));
KS_MAP1(native_cos, KS_BASE::cos(x));
KS_MAP1(native_exp, KS_BASE::exp(x));
KS_MAP1(native_exp2, KS_BASE::exp2(x));
KS_MAP1(native_exp10, KS_BASE::exp10(x));
KS_MAP1(native_log, KS_BASE::log(x));
KS_MAP1(native_log2, KS_BASE::log2(x));
KS_MAP1(native_log10, KS_BASE::log10(x));
KS_MAP1(native_rsqrt, KS_BASE::rsqrt(x));
KS_MAP1(native_sin, KS_BASE::sin(x));
KS_MAP1(native_sqrt, KS_BASE::sqrt(x));
KS_MAP1(native_tan, KS_BASE::tan(x));
KS_MAP1(native_recip, 1 / x);
KS_MAP2(native_divide, x / y);
KS_MAP2(native_powr, KS_BASE::pow(x, y));
KS_MAP1(half_cos, KS_BASE::cos(x));
KS_MAP1(half_exp, KS_BASE::exp(x));
KS_MAP1(half_exp2, KS_BASE::exp2(x));
KS_MAP1(half_exp10, KS_BASE::exp10(x));
KS_MAP1(half_log, KS_BASE::log(x));
KS_MAP1(half_log2, KS_BASE::log2(x));
KS_MAP1(half_log10, KS_BASE::log10(x));
KS_MAP1(half_rsqrt, KS_BASE::rsqrt(x));
KS_MAP1(half_sin, KS_BASE::sin(x));
KS_MAP1(half_sqrt, KS_BASE::sqrt(x));
KS_MAP1(half_tan, KS_BASE::tan(x));
KS_MAP1(half_recip, 1 / x);
KS_MAP2(half_divide, x / y);
KS_MAP2(half_powr, KS_BASE::pow(x, y));
KS_MAP1(acospi, KS_BASE::acos(x) * (T)0.318309886183790671538);
KS_MAP1(asinpi, KS_BASE::asin(x) * (T)0.318309886183790671538);
KS_MAP1(atanpi, KS_BASE::atan(x) * (T)0.318309886183790671538);
KS_MAP2(atan2pi, KS_BASE::atan2(x, y) * (T)0.318309886183790671538);
KS_MAP1(tanpi, KS_BASE::sinpi(x) / KS_BASE::cospi(x));
KS_MAP1(degrees, x*(T)57.2957795130823208768);
KS_MAP1(radians, x*(T)0.0174532925199432957692);
KS_MAP1(sign, x > 0 ? (T)1 : x < 0 ? (T)-1 : x == 0 ? x : (T)0);
KS_MAP2(pown, KS_BASE::pow(x, y));
KS_MAP2(rootn, x < 0 && (int)y % 2 != 0 ? -KS_BASE::pow(-x, 1 / y) : KS_BASE::pow(x, 1 / y));
KS_MAP2(ldexp, KS_BASE::ldexp(x, (int)y));
KS_MAP2(maxmag, KS_BASE::fabs(x) > KS_BASE::fabs(y)   ? x
                : KS_BASE::fabs(y) > KS_BASE::fabs(x) ? y
                                                      : KS_BASE::fmax(x, y));
KS_MAP2(minmag, KS_BASE::fabs(x) < KS_BASE::fabs(y)   ? x
                : KS_BASE::fabs(y) < KS_BASE::fabs(x) ? y
                                                      : KS_BASE::fmin(x, y));
KS_MAP2(step, y < x ? (T)0 : (T)1);
KS_MAP2(min, y < x ? y : x);
KS_MAP2(max, x < y ? y : x);
KS_MAP3(clamp, !(x >= y) ? y : z < x ? z : x);
KS_MAP3(fma, KS_BASE::fma(x, y, z));
KS_MAP3(mad, x* y + z);
KS_MAP3(mix, x + (y - x) * z);
KS_MAP3(smoothstep, z <= x   ? (T)0
                    : z >= y ? (T)1
                             : (z - x) / (y - x) * (z - x) / (y - x) * (3 - 2 * (z - x) / (y - x)));
KS_MAP1(isnan, x != x);
KS_MAP1(isinf, KS_BASE::fabs(x) == (T)__builtin_huge_val());
KS_MAP1(isfinite, KS_BASE::fabs(x) < (T)__builtin_huge_val());
KS_MAP1(isnormal,
        KS_BASE::fabs(x) < (T)__builtin_huge_val() && KS_BASE::fabs(x) >= (sizeof(T) == 4 ? 0x1p-126 : 0x1p-1022));
KS_MAP1(signbit, KS_BASE::copysign((T)1, x) < 0);
KS_MAP2(isequal, x == y);
KS_MAP2(isnotequal, x != y);
KS_MAP2(isgreater, x > y);
KS_MAP2(isgreaterequal, x >= y);
KS_MAP2(isless, x < y);
KS_MAP2(islessequal, x <= y);
KS_MAP2(islessgreater, x<y || x> y);
KS_MAP2(isordered, x == x && y == y);
KS_MAP2(isunordered, x != x || y != y);
KS_MAP1(abs, (ks_unsigned<sizeof(T)>)(ks_limits<T>::is_signed&& x < 1 ? 0 - (unsigned long)x : x));
KS_MAP2(abs_diff, (ks_unsigned<sizeof(T)>)(x > y ? (unsigned long)x - y : (unsigned long)y - x));
KS_MAP2(add_sat, y > 0                       ? (x > ks_limits<T>::max - y ? ks_limits<T>::max : (T)(x + y))
                 : x < ks_limits<T>::min - y ? ks_limits<T>::min
                                             : (T)(x + y));
KS_MAP2(sub_sat, y > 0                       ? (x < ks_limits<T>::min + y ? ks_limits<T>::min : (T)(x - y))
                 : x > ks_limits<T>::max + y ? ks_limits<T>::max
                                             : (T)(x - y));
KS_MAP2(hadd, (T)((x >> 1) + (y >> 1) + (x & y & 1)));
KS_MAP2(rhadd, (T)((x >> 1) + (y >> 1) + ((x | y) & 1)));
KS_MAP2(mul_hi, ks_high_product(x, y));
KS_MAP3(mad_hi, (T)(ks_high_product(x, y) + z));
KS_MAP2(mul24, (T)(x* y));
KS_MAP3(mad24, (T)(x* y + z));
KS_MAP1(clz, (T)(__clzll((ks_unsigned<sizeof(T)>)x) - (64 - 8 * sizeof(T))));
KS_MAP1(popcount, (T)__popcll((ks_unsigned<sizeof(T)>)x));

// @ rotate
template <class V, class C>
V rotate(V value, C count) {
  typedef typename ks_traits<V>::element T;
  return ks_generate<T, ks_traits<V>::lanes>([&](int i) {
    const ks_unsigned<sizeof(T)> bits = ks_lane(value, i);
    const unsigned left = (unsigned)ks_lane(count, i), last = 8 * sizeof(T) - 1;
    return bits << (left & last) | bits >> (-left & last);
  });
}

// @ upsample
template <class V, class L, class T = typename ks_traits<V>::element>
auto upsample(V high, L low) {
  typedef typename ks_choose<ks_limits<T>::is_signed, ks_signed<2 * sizeof(T)>, ks_unsigned<2 * sizeof(T)>>::type Wide;
  return ks_generate<Wide, ks_traits<V>::lanes>(
      [&](int i) { return (unsigned long)ks_lane(high, i) << 8 * sizeof(T) | ks_lane(low, i); });
}

// @ sincos
template <class V>
V sincos(V x, V* cosine) {
  *cosine = cos(x);
  return sin(x);
}

// @ fract
template <class V>
V fract(V x, V* whole) {
  *whole = floor(x);
  typedef typename ks_traits<V>::element T;
  return fmin(x - *whole, (T)(1 - (sizeof(T) == 2 ? 0x1p-11 : sizeof(T) == 4 ? 0x1p-24 : 0x1p-53)));
}

// @ modf
template <class V>
V modf(V x, V* whole) {
  *whole = trunc(x);
  return copysign(fmod(x, 1), x);
}

// @ frexp
template <class V, class I>
V frexp(V x, I* exponent) {
  return ks_generate<typename ks_traits<V>::element, ks_traits<V>::lanes>(
      [&](int i) { return KS_BASE::frexp(ks_lane(x, i), (int*)exponent + i); });
}

// @ dot
template <class V>
typename ks_traits<V>::element dot(V a, V b) {
  auto sum = ks_lane(a, 0) * ks_lane(b, 0);
  for (int i = 1; i < ks_traits<V>::lanes; ++i) sum += ks_lane(a, i) * ks_lane(b, i);
  return sum;
}

// @ cross
template <class V>
V cross(V a, V b) {
  return ks_generate<typename ks_traits<V>::element, ks_traits<V>::lanes>(
      [&](int i) { return i == 3 ? 0 : a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]; });
}

// @ length distance normalize fast_length fast_distance fast_normalize
template <class V>
auto fast_length(V a) {
  return sqrt(dot(a, a));
}
// The squares are scaled where they would leave the range of the type.
template <class V, class T = typename ks_traits<V>::element>
T length(V a) {
  const T square = dot(a, a), tiny = (T)(sizeof(T) == 8 ? 0x1p-600 : 0x1p-80);
  if (sizeof(T) == 2 || (square > tiny && square < 1 / tiny)) return sqrt(square);
  const T scale = square > 1 ? tiny : 1 / tiny;
  return fast_length(a * scale) / scale;
}
template <class V>
auto distance(V a, V b) {
  return length(a - b);
}
template <class V>
auto fast_distance(V a, V b) {
  return fast_length(a - b);
}
template <class V>
V normalize(V a) {
  const auto size = length(a);
  return size == 0 ? a : a / size;
}
template <class V>
V fast_normalize(V a) {
  return normalize(a);
}

// @ any all select
template <class T>
bool ks_top_bit(T value) {
  return (ks_signed<sizeof(T)>)value < 0;
}
template <class V>
int any(V mask) {
  bool found = false;
  for (int i = 0; i < ks_traits<V>::lanes; ++i) found |= ks_top_bit(ks_lane(mask, i));
  return found;
}
template <class V>
int all(V mask) {
  return !any((V)~mask);
}
template <class A, class B, class C>
auto select(A no, B yes, C mask) {
  constexpr int lanes = ks_traits<C>::lanes;
  typedef typename ks_traits<typename ks_common<A, B>::type>::element T;
  return ks_generate<T, lanes>([&](int i) {
    return (lanes == 1 ? ks_lane(mask, i) != 0 : ks_top_bit(ks_lane(mask, i))) ? (T)ks_lane(yes, i) : (T)ks_lane(no, i);
  });
}

// @ ks_as
template <class To, class From>
To ks_as(From value) {
  static_assert(sizeof(To) == sizeof(From), "as_type needs two types of the same size");
  To result;
  memcpy(&result, &value, sizeof(To));
  return result;
}

// @ bitselect
template <class V, class B, class C>
V bitselect(V no, B yes, C mask) {
  typedef ks_shaped<ks_unsigned<sizeof(typename ks_traits<V>::element)>, ks_traits<V>::lanes> Bits;
  const Bits chosen = ks_as<Bits>(V(mask));
  return ks_as<V>((Bits)((ks_as<Bits>(no) & ~chosen) | (ks_as<Bits>(V(yes)) & chosen)));
}

// @ shuffle shuffle2
template <class T, int N, class I, int M>
ks_vector<T, M> shuffle2(ks_vector<T, N> a, ks_vector<T, N> b, ks_vector<I, M> mask) {
  return ks_generate<T, M>([&](int i) { return (mask[i] & N ? b : a)[mask[i] % N]; });
}
template <class V, class M>
auto shuffle(V a, M mask) {
  return shuffle2(a, a, mask);
}

// @ ks_convert
// Rounding is 0 for the default, and then to even, to zero, up and down.
template <class To, bool Saturate, int Rounding, class From>
To ks_convert(From value) {
  typedef typename ks_traits<To>::element T;
  typedef ks_working<typename ks_traits<From>::element> F;
  constexpr bool to_real = (ks_working<T>)0.5 != 0, from_real = (F)0.5 != 0;
  static_assert(ks_traits<To>::lanes == ks_traits<From>::lanes, "convert needs the same number of lanes on both sides");
  static_assert(!to_real || Rounding < 2, "a conversion to a floating type can only round to nearest on this device");
  return ks_generate<T, ks_traits<To>::lanes>([&](int i) {
    F x = (F)ks_lane(value, i);
    if constexpr (from_real && !to_real) {
      x = Rounding == 1 ? KS_BASE::rint(x) : Rounding == 3 ? KS_BASE::ceil(x) : Rounding == 4 ? KS_BASE::floor(x) : x;
    }
    if constexpr (Saturate) {
      return ks_saturate<T>(x);
    } else {
      return (T)x;
    }
  });
}

// @ ks_vload ks_vstore
template <int N, int Stride, class T>
ks_vector<T, N> ks_vload(unsigned long index, const T* from) {
  return ks_generate<T, N>([&](int i) { return from[index * Stride + i]; });
}
template <int N, int Stride, class V, class T>
void ks_vstore(V value, unsigned long index, T* to) {
  for (int i = 0; i < N; ++i) to[index * Stride + i] = ks_lane(value, i);
}

// @ ks_vload_half ks_vstore_half
template <int N, int Stride>
ks_shaped<float, N> ks_vload_half(unsigned long index, const ks_half* from) {
  return ks_generate<float, N>([&](int i) { return from[index * Stride + i]; });
}
template <int N, int Stride, class V>
void ks_vstore_half(V value, unsigned long index, ks_half* to) {
  for (int i = 0; i < N; ++i) to[index * Stride + i] = ks_lane(value, i);
}

// @ atomic_* atom_*
// CUDA's atomics know the 64-bit integers as long long, and most of them only as unsigned.
template <class T>
using ks_atomic_bits = typename ks_choose<sizeof(T) == 8, unsigned long long, T>::type;
template <class T>
using ks_atomic_number = typename ks_choose<sizeof(T) == 8 && (T)-1 < (T)1, long long, ks_atomic_bits<T>>::type;
#define KS_ATOMIC(name, function, As, operand)       \
  template <class T, class V>                        \
  T atomic##name(volatile T* p, V v) {               \
    return (T)function((As<T>*)p, (As<T>)(operand)); \
  }                                                  \
  template <class T, class V>                        \
  T atom##name(volatile T* p, V v) {                 \
    return atomic##name(p, v);                       \
  }
#define KS_ALL_ATOMICS                                                  \
  KS_ATOMIC(_add, atomicAdd, ks_atomic_bits, v);                        \
  KS_ATOMIC(_sub, atomicAdd, ks_atomic_bits, 0 - (ks_atomic_bits<T>)v); \
  KS_ATOMIC(_xchg, atomicExch, ks_atomic_bits, v);                      \
  KS_ATOMIC(_min, atomicMin, ks_atomic_number, v);                      \
  KS_ATOMIC(_max, atomicMax, ks_atomic_number, v);                      \
  KS_ATOMIC(_and, atomicAnd, ks_atomic_bits, v);                        \
  KS_ATOMIC(_or, atomicOr, ks_atomic_bits, v);                          \
  KS_ATOMIC(_xor, atomicXor, ks_atomic_bits, v)
KS_ALL_ATOMICS;
template <class T, class E, class V>
T atomic_cmpxchg(volatile T* p, E expected, V v) {
  return (T)atomicCAS((ks_atomic_bits<T>*)p, (ks_atomic_bits<T>)expected, (ks_atomic_bits<T>)v);
}
#define atomic_inc(p) atomic_add(p, 1)
#define atomic_dec(p) atomic_sub(p, 1)
#define atom_inc atomic_inc
#define atom_dec atomic_dec
#define atom_cmpxchg atomic_cmpxchg
