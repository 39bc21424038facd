// Doubles and complex numbers in textures and surfaces, which hold them as 32-bit words.
#pragma once

#include <pycuda-complex.hpp>

typedef float fp_tex_float;
typedef int2 fp_tex_double;
typedef uint2 fp_tex_cfloat;
typedef int4 fp_tex_cdouble;

namespace pycuda {

template <class T>
__device__ inline T from_texel(T value) {
  return value;
}
__device__ inline double from_texel(int2 words) { return __hiloint2double(words.y, words.x); }
__device__ inline complex<float> from_texel(uint2 words) {
  return {__uint_as_float(words.x), __uint_as_float(words.y)};
}
__device__ inline complex<double> from_texel(int4 words) {
  return {__hiloint2double(words.y, words.x), __hiloint2double(words.w, words.z)};
}

template <class T>
__device__ inline T to_texel(T value) {
  return value;
}
__device__ inline int2 to_texel(double x) { return make_int2(__double2loint(x), __double2hiint(x)); }
__device__ inline uint2 to_texel(complex<float> z) {
  return make_uint2(__float_as_uint(z.real()), __float_as_uint(z.imag()));
}
__device__ inline int4 to_texel(complex<double> z) {
  const int2 re = to_texel(z.real()), im = to_texel(z.imag());
  return make_int4(re.x, re.y, im.x, im.y);
}

}  // namespace pycuda

// These are macros so that kernsmith sees which reference each call uses, and checks what is bound to it.
#define fp_tex1Dfetch(tex, i) pycuda::from_texel(tex1Dfetch(tex, i))
#define fp_tex2D(tex, i, j) pycuda::from_texel(tex2D(tex, (int)(i), (int)(j)))
#define fp_tex2DLayered(tex, i, j, layer) pycuda::from_texel(tex2DLayered(tex, (int)(i), (int)(j), layer))
#define fp_tex3D(tex, i, j, k) pycuda::from_texel(tex3D(tex, (int)(i), (int)(j), (int)(k)))

// Here i counts elements, not bytes.
#define PYCUDA_WRITE(function, value, surf, i, j, k, mode) \
  function(pycuda::to_texel(value), surf, (int)(i) * (int)sizeof(value), j, k, mode)
#define PYCUDA_READ(function, to, surf, i, j, k, mode)                      \
  do {                                                                      \
    decltype(pycuda::to_texel(*(to))) ks_texel;                             \
    function(&ks_texel, surf, (int)(i) * (int)sizeof ks_texel, j, k, mode); \
    *(to) = pycuda::from_texel(ks_texel);                                   \
  } while (0)
#define fp_surf2DLayeredwrite(...) PYCUDA_WRITE(surf2DLayeredwrite, __VA_ARGS__)
#define fp_surf2DLayeredread(...) PYCUDA_READ(surf2DLayeredread, __VA_ARGS__)
#define fp_surf3Dwrite(...) PYCUDA_WRITE(surf3Dwrite, __VA_ARGS__)
#define fp_surf3Dread(...) PYCUDA_READ(surf3Dread, __VA_ARGS__)
