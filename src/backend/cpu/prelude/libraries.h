// The toolkit's half and complex types, for the host.

// @ half half2 __half* __float2half* __double2half __int2half* __ushort_as_half __short_as_half __floats2half2_rn
// @ __float22half2_rn __low2* __high2* make_half2 __hadd* __hsub* __hmul* __hdiv __h2div __hfma* __hneg* __habs*
// @ __hmax* __hmin* __heq __hne __hlt __hle __hgt __hge __hisnan hsqrt hrsqrt hrcp hexp hlog hsin hcos hfloor hceil
typedef ks_half __half;
struct alignas(4) __half2 {
  __half x, y;
};
template <>
struct ks_numbers<__half2> : ks_numbers<__half> {};
inline float __half2float(__half h) { return h; }
inline __half __float2half(float x) { return x; }
inline __half __float2half_rn(float x) { return x; }
inline __half __double2half(double x) { return x; }
inline __half __int2half_rn(int x) { return x; }
inline int __half2int_rn(__half h) { return (int)__builtin_rintf(h); }
inline int __half2int_rz(__half h) { return (int)h; }
inline unsigned short __half_as_ushort(__half h) { return h.bits; }
inline short __half_as_short(__half h) { return h.bits; }
inline __half __ushort_as_half(unsigned short bits) { return ks_bits<__half>(bits); }
inline __half __short_as_half(short bits) { return ks_bits<__half>(bits); }
inline __half2 make_half2(__half x, __half y) { return {x, y}; }
inline __half2 __halves2half2(__half x, __half y) { return {x, y}; }
inline __half2 __half2half2(__half h) { return {h, h}; }
inline __half2 __floats2half2_rn(float x, float y) { return {x, y}; }
inline __half2 __float2half2_rn(float x) { return {x, x}; }
inline __half2 __float22half2_rn(float2 v) { return {v.x, v.y}; }
inline float2 __half22float2(__half2 h) { return {h.x, h.y}; }
inline float __low2float(__half2 h) { return h.x; }
inline float __high2float(__half2 h) { return h.y; }
inline __half __low2half(__half2 h) { return h.x; }
inline __half __high2half(__half2 h) { return h.y; }
inline __half __hfma(__half a, __half b, __half c) { return (double)a * (double)b + (double)c; }
inline __half2 __hfma2(__half2 a, __half2 b, __half2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }
inline __half __hneg(__half a) { return -a; }
inline __half2 __hneg2(__half2 a) { return {-a.x, -a.y}; }
inline __half __habs(__half a) { return __builtin_fabsf(a); }
inline __half __hmax(__half a, __half b) { return __builtin_fmaxf(a, b); }
inline __half __hmin(__half a, __half b) { return __builtin_fminf(a, b); }
inline bool __hisnan(__half a) { return a != a; }
#define KS_HALF_PAIR(name, pair_name, op)                                             \
  inline __half name(__half a, __half b) { return a op b; }                           \
  inline __half2 pair_name(__half2 a, __half2 b) { return {a.x op b.x, a.y op b.y}; } \
  inline __half2 operator op(__half2 a, __half2 b) { return pair_name(a, b); }        \
  inline __half2& operator op##=(__half2 & a, __half2 b) { return a = pair_name(a, b); }
#define KS_ALL_HALF_PAIRS           \
  KS_HALF_PAIR(__hadd, __hadd2, +); \
  KS_HALF_PAIR(__hsub, __hsub2, -); \
  KS_HALF_PAIR(__hmul, __hmul2, *); \
  KS_HALF_PAIR(__hdiv, __h2div, /)
KS_ALL_HALF_PAIRS;
#define KS_HALF_TEST(name, op) \
  inline bool name(__half a, __half b) { return a op b; }
#define KS_HALF_MATH(name, ...)  \
  inline __half name(__half h) { \
    const float x = h;           \
    return __VA_ARGS__;          \
  }
KS_HALF_TEST(__heq, ==);
KS_HALF_TEST(__hne, !=);
KS_HALF_TEST(__hlt, <);
KS_HALF_TEST(__hle, <=);
KS_HALF_TEST(__hgt, >);
KS_HALF_TEST(__hge, >=);
KS_HALF_MATH(hsqrt, sqrtf(x));
KS_HALF_MATH(hrsqrt, rsqrtf(x));
KS_HALF_MATH(hrcp, 1 / x);
KS_HALF_MATH(hexp, expf(x));
KS_HALF_MATH(hlog, logf(x));
KS_HALF_MATH(hsin, sinf(x));
KS_HALF_MATH(hcos, cosf(x));
KS_HALF_MATH(hfloor, floorf(x));
KS_HALF_MATH(hceil, ceilf(x));

// @ half
typedef __half half;
// @ half2
typedef __half2 half2;

// @ ks_half_atomics
inline ks_half atomicAdd(ks_half* p, ks_half v) {
  return ks_update(p, [v](ks_half old) { return old + v; });
}

// @ cuda
namespace cuda {
namespace std = ::std;
}

// @ thrust
namespace thrust {
using namespace ::std;
}
