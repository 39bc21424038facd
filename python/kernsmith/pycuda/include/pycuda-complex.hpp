// pycuda::complex<float> and <double>, which have NumPy's layout, for kernels on cuda and cpu.
#pragma once

namespace pycuda {

template <class T>
struct complex {
  typedef T value_type;

  // Kernels reach for these by name.
  T _M_re;
  T _M_im;

  __device__ constexpr complex(T re = 0, T im = 0) : _M_re(re), _M_im(im) {}
  template <class U>
  __device__ constexpr complex(const complex<U>& z) : _M_re(z._M_re), _M_im(z._M_im) {}

  __device__ T real() const { return _M_re; }
  __device__ T imag() const { return _M_im; }
  __device__ void real(T re) { _M_re = re; }
  __device__ void imag(T im) { _M_im = im; }

  __device__ complex& operator+=(complex z) { return *this = *this + z; }
  __device__ complex& operator-=(complex z) { return *this = *this - z; }
  __device__ complex& operator*=(complex z) { return *this = *this * z; }
  __device__ complex& operator/=(complex z) { return *this = *this / z; }
  __device__ complex& operator*=(T x) { return *this = *this * x; }
  __device__ complex& operator/=(T x) { return *this = *this / x; }
};

// As a parameter's type, it takes any real number.
template <class T>
using real_of = typename complex<T>::value_type;

#define PYCUDA_FOR(result) \
  template <class T>       \
  __device__ inline result

PYCUDA_FOR(complex<T>) operator+(complex<T> z) { return z; }
PYCUDA_FOR(complex<T>) operator-(complex<T> z) { return {-z._M_re, -z._M_im}; }
PYCUDA_FOR(complex<T>) operator+(complex<T> z, complex<T> w) { return {z._M_re + w._M_re, z._M_im + w._M_im}; }
PYCUDA_FOR(complex<T>) operator+(complex<T> z, real_of<T> x) { return {z._M_re + x, z._M_im}; }
PYCUDA_FOR(complex<T>) operator+(real_of<T> x, complex<T> z) { return z + x; }
PYCUDA_FOR(complex<T>) operator-(complex<T> z, complex<T> w) { return {z._M_re - w._M_re, z._M_im - w._M_im}; }
PYCUDA_FOR(complex<T>) operator-(complex<T> z, real_of<T> x) { return {z._M_re - x, z._M_im}; }
PYCUDA_FOR(complex<T>) operator-(real_of<T> x, complex<T> z) { return {x - z._M_re, -z._M_im}; }
PYCUDA_FOR(complex<T>) operator*(complex<T> z, real_of<T> x) { return {z._M_re * x, z._M_im * x}; }
PYCUDA_FOR(complex<T>) operator*(real_of<T> x, complex<T> z) { return z * x; }
PYCUDA_FOR(complex<T>) operator*(complex<T> z, complex<T> w) {
  return {z._M_re * w._M_re - z._M_im * w._M_im, z._M_re * w._M_im + z._M_im * w._M_re};
}
PYCUDA_FOR(complex<T>) operator/(complex<T> z, real_of<T> x) { return {z._M_re / x, z._M_im / x}; }
// The divisor is scaled to about 1 first, so that its square neither overflows nor vanishes.
PYCUDA_FOR(complex<T>) operator/(complex<T> z, complex<T> w) {
  const T scale = ::fmax(::fabs(w._M_re), ::fabs(w._M_im));
  if (scale == 0) return z / scale;
  w = w / scale;
  return z / scale * complex<T>(w._M_re, -w._M_im) / (w._M_re * w._M_re + w._M_im * w._M_im);
}
PYCUDA_FOR(complex<T>) operator/(real_of<T> x, complex<T> z) { return complex<T>(x) / z; }
PYCUDA_FOR(bool) operator==(complex<T> z, complex<T> w) { return z._M_re == w._M_re && z._M_im == w._M_im; }
PYCUDA_FOR(bool) operator==(complex<T> z, real_of<T> x) { return z == complex<T>(x); }
PYCUDA_FOR(bool) operator==(real_of<T> x, complex<T> z) { return z == x; }
PYCUDA_FOR(bool) operator!=(complex<T> z, complex<T> w) { return !(z == w); }
PYCUDA_FOR(bool) operator!=(complex<T> z, real_of<T> x) { return !(z == x); }
PYCUDA_FOR(bool) operator!=(real_of<T> x, complex<T> z) { return !(z == x); }

PYCUDA_FOR(T) real(complex<T> z) { return z._M_re; }
PYCUDA_FOR(T) imag(complex<T> z) { return z._M_im; }
PYCUDA_FOR(T) abs(complex<T> z) { return ::hypot(z._M_re, z._M_im); }
PYCUDA_FOR(T) arg(complex<T> z) { return ::atan2(z._M_im, z._M_re); }
PYCUDA_FOR(T) norm(complex<T> z) { return z._M_re * z._M_re + z._M_im * z._M_im; }
PYCUDA_FOR(complex<T>) conj(complex<T> z) { return {z._M_re, -z._M_im}; }
PYCUDA_FOR(complex<T>) polar(T radius, real_of<T> angle = 0) { return {radius * ::cos(angle), radius * ::sin(angle)}; }

PYCUDA_FOR(complex<T>) exp(complex<T> z) { return polar<T>(::exp(z._M_re), z._M_im); }
PYCUDA_FOR(complex<T>) log(complex<T> z) { return {::log(abs(z)), arg(z)}; }
PYCUDA_FOR(complex<T>) log10(complex<T> z) { return log(z) * 0.43429448190325182765; }
// The larger part comes from a sum, and the smaller from that, so that nothing cancels.
PYCUDA_FOR(complex<T>) sqrt(complex<T> z) {
  const T larger = ::sqrt(abs(z) / 2 + ::fabs(z._M_re) / 2);
  const T smaller = larger == 0 ? 0 : ::fabs(z._M_im) / (2 * larger);
  return {z._M_re < 0 ? smaller : larger, ::copysign(z._M_re < 0 ? larger : smaller, z._M_im)};
}

PYCUDA_FOR(complex<T>) pow(complex<T> z, complex<T> w) { return z == 0 ? complex<T>(w == 0) : exp(w * log(z)); }
PYCUDA_FOR(complex<T>) pow(complex<T> z, float x) { return pow(z, complex<T>(x)); }
PYCUDA_FOR(complex<T>) pow(complex<T> z, double x) { return pow(z, complex<T>(x)); }
PYCUDA_FOR(complex<T>) pow(real_of<T> x, complex<T> w) { return pow(complex<T>(x), w); }
PYCUDA_FOR(complex<T>) pow(complex<T> z, int n) {
  complex<T> result = 1;
  for (unsigned left = n < 0 ? 0u - n : n; left != 0; left /= 2, z *= z) {
    if (left % 2 == 1) result *= z;
  }
  return n < 0 ? 1 / result : result;
}

PYCUDA_FOR(complex<T>) sinh(complex<T> z) {
  return {::sinh(z._M_re) * ::cos(z._M_im), ::cosh(z._M_re) * ::sin(z._M_im)};
}
PYCUDA_FOR(complex<T>) cosh(complex<T> z) {
  return {::cosh(z._M_re) * ::cos(z._M_im), ::sinh(z._M_re) * ::sin(z._M_im)};
}
// By the addition theorem, which stays finite for a large real part.
PYCUDA_FOR(complex<T>) tanh(complex<T> z) {
  const T a = ::tanh(z._M_re), b = ::tan(z._M_im);
  return complex<T>(a, b) / complex<T>(1, a * b);
}
PYCUDA_FOR(complex<T>) times_i(complex<T> z) { return {-z._M_im, z._M_re}; }
PYCUDA_FOR(complex<T>) sin(complex<T> z) { return -times_i(sinh(times_i(z))); }
PYCUDA_FOR(complex<T>) cos(complex<T> z) { return cosh(times_i(z)); }
PYCUDA_FOR(complex<T>) tan(complex<T> z) { return -times_i(tanh(times_i(z))); }

#undef PYCUDA_FOR

}  // namespace pycuda
