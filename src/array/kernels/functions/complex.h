// NumPy's functions of complex numbers. They are ordered by their real and then their imaginary parts. The inverse
// functions follow Kahan's "Branch Cuts for Complex Elementary Functions", so the sign of a zero picks the side of a
// cut.
__device__ inline T F(from_parts)(R x, R y) {
  T z;
  z.x = x;
  z.y = y;
  return z;
}
__device__ inline T F(make_complex)(R x, R y) { return F(from_parts)(x, y); }

KS_TEST(is_true, a.x != 0 || a.y != 0);
KS_TEST(logical_not, a.x == 0 && a.y == 0);
KS_TEST(isnan, a.x != a.x || a.y != a.y);
KS_TEST(isinf, isinf(a.x) || isinf(a.y));
KS_TEST(isfinite, isfinite(a.x) && isfinite(a.y));
KS_PART(real, a.x);
KS_PART(imag, a.y);
KS_PART(abs, hypot(a.x, a.y));
KS_PART(angle, atan2(a.y, a.x));
KS_PART(squared_magnitude, a.x* a.x + a.y * a.y);
KS_UNARY(same, a);
KS_UNARY(negative, F(from_parts)(-a.x, -a.y));
KS_UNARY(conj, F(from_parts)(a.x, -a.y));
KS_UNARY(times_i, F(from_parts)(-a.y, a.x));
KS_UNARY(over_i, F(from_parts)(a.y, -a.x));
KS_UNARY(rint, F(from_parts)(rint(a.x), rint(a.y)));
KS_BINARY(add, F(from_parts)(a.x + b.x, a.y + b.y));
KS_BINARY(subtract, F(from_parts)(a.x - b.x, a.y - b.y));
KS_BINARY(multiply, F(from_parts)(a.x* b.x - a.y * b.y, a.x* b.y + a.y * b.x));
KS_UNARY(square, F(multiply)(a, a));
KS_RELATION(equal, a.x == b.x && a.y == b.y);
KS_RELATION(not_equal, a.x != b.x || a.y != b.y);
KS_RELATION(less, (a.x < b.x && a.y == a.y && b.y == b.y) || (a.x == b.x && a.y < b.y));
KS_RELATION(less_equal, F(less)(a, b) || F(equal)(a, b));
KS_RELATION(greater, F(less)(b, a));
KS_RELATION(greater_equal, F(less_equal)(b, a));
KS_BINARY(minimum, F(isnan)(a) || F(less_equal)(a, b) ? a : b);
KS_BINARY(maximum, F(isnan)(a) || F(less_equal)(b, a) ? a : b);
KS_BINARY(fmin, F(isnan)(b) || F(less_equal)(a, b) ? a : b);
KS_BINARY(fmax, F(isnan)(b) || F(less_equal)(b, a) ? a : b);

// @ precedes count_before count_up_to
__device__ inline unsigned char F(precedes)(T a, T b) {
  const int first = 2 * (a.x != a.x) + (a.y != a.y), second = 2 * (b.x != b.x) + (b.y != b.y);
  return first != second ? first < second : a.x < b.x || (!(a.x > b.x) && a.y < b.y);
}

// @ scaled
__device__ inline T F(scaled)(T a, R factor) { return F(from_parts)(a.x * factor, a.y * factor); }

// @ sign
__device__ inline T F(sign)(T a) {
  if (isinf(a.x) != isinf(a.y))
    return F(from_parts)(isinf(a.x) ? copysign((R)1, a.x) : 0, isinf(a.y) ? copysign((R)1, a.y) : 0);
  const R size = hypot(a.x, a.y);
  return size == 0 ? F(from_parts)(0, 0) : F(from_parts)(a.x / size, a.y / size);
}

// @ divide
// Smith's method, which forms no square that could overflow.
__device__ inline T F(divide)(T a, T b) {
  if (b.x == 0 && b.y == 0) return F(from_parts)(a.x / fabs(b.x), a.y / fabs(b.x));
  const bool turned = !(fabs(b.x) >= fabs(b.y));
  const T top = turned ? F(over_i)(a) : a, bottom = turned ? F(over_i)(b) : b;
  const R ratio = bottom.y / bottom.x, size = bottom.x + bottom.y * ratio;
  return F(from_parts)((top.x + top.y * ratio) / size, (top.y - top.x * ratio) / size);
}
KS_UNARY(reciprocal, F(divide)(F(from_parts)(1, 0), a));

// @ sqrt
__device__ inline T F(sqrt)(T a) {
  if (isinf(a.y)) return F(from_parts)(fabs(a.y), a.y);
  if (a.x == 0 && a.y == 0) return F(from_parts)(0, a.y);
  // Scaled by a square, so that the sum neither overflows nor loses digits among the subnormals.
  const R root = fmax(fabs(a.x), fabs(a.y)) > 1 ? (R)0.5 : (R)134217728.0, x = fabs(a.x) * root * root;
  const R larger = isinf(x) ? x : sqrt((x + hypot(x, a.y * root * root)) / 2) / root,
          smaller = fabs(a.y) / (2 * larger);
  return a.x >= 0 ? F(from_parts)(larger, copysign(smaller, a.y)) : F(from_parts)(smaller, copysign(larger, a.y));
}

// @ exp
__device__ inline T F(exp)(T a) {
  if (a.y == 0) return F(from_parts)(exp(a.x), a.y);
  if (isinf(a.x) && !isfinite(a.y)) return a.x < 0 ? F(from_parts)(0, 0) : F(from_parts)(a.x, a.y - a.y);
  // In two factors, so that a result that fits does not overflow on the way.
  const R first = exp(a.x > 80 ? a.x / 2 : a.x), second = a.x > 80 ? first : 1;
  return F(from_parts)(first * cos(a.y) * second, first * sin(a.y) * second);
}
KS_UNARY(exp2, F(exp)(F(scaled)(a, (R)0.693147180559945309)));

// @ expm1
__device__ inline T F(expm1)(T a) {
  const R sine = sin(a.y / 2);
  return F(from_parts)(expm1(a.x) * cos(a.y) - 2 * sine * sine, exp(a.x) * sin(a.y));
}

// @ log
__device__ inline T F(log)(T a) {
  const R size = hypot(a.x, a.y), larger = fmax(fabs(a.x), fabs(a.y)), smaller = fmin(fabs(a.x), fabs(a.y));
  const R real = size > (R)0.7 && size < (R)1.5 ? log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2
                 : isinf(size)                  ? log(hypot(a.x / 2, a.y / 2)) + (R)0.693147180559945309
                                                : log(size);
  return F(from_parts)(real, atan2(a.y, a.x));
}
KS_UNARY(log2, F(scaled)(F(log)(a), (R)1.44269504088896341));
KS_UNARY(log10, F(scaled)(F(log)(a), (R)0.434294481903251828));

// @ log1p
__device__ inline T F(log1p)(T a) {
  if (!(fabs(a.x) < (R)0.5 && fabs(a.y) < (R)0.5)) return F(log)(F(from_parts)(1 + a.x, a.y));
  return F(from_parts)(log1p(a.x * (2 + a.x) + a.y * a.y) / 2, atan2(a.y, 1 + a.x));
}

// @ pow
// Small whole powers are products, which are exact where they can be.
__device__ inline T F(pow)(T a, T b) {
  if (b.x == 0 && b.y == 0) return F(from_parts)(1, 0);
  if (a.x == 0 && a.y == 0) return b.x > 0 ? F(from_parts)(0, 0) : F(from_parts)(NAN, NAN);
  if (!(b.y == 0 && fabs(b.x) < 100 && b.x == rint(b.x))) return F(exp)(F(multiply)(b, F(log)(a)));
  T result = a;
  const int count = (int)fabs(b.x);
  for (int bit = 30 - __clz(count); bit >= 0; --bit) {
    result = F(multiply)(result, result);
    if (count >> bit & 1) result = F(multiply)(result, a);
  }
  return b.x < 0 ? F(reciprocal)(result) : result;
}

// A zero stays one beside an infinity.
KS_UNARY(sinh, F(from_parts)(a.x == 0 ? a.x : sinh(a.x) * cos(a.y), a.y == 0 ? a.y : cosh(a.x) * sin(a.y)));
KS_UNARY(cosh, F(from_parts)(cosh(a.x) * cos(a.y), a.x == 0 || a.y == 0 ? 0 : sinh(a.x) * sin(a.y)));
KS_UNARY(sin, F(over_i)(F(sinh)(F(times_i)(a))));
KS_UNARY(cos, F(cosh)(F(times_i)(a)));

// @ tanh
__device__ inline T F(tanh)(T a) {
  if (a.y == 0) return F(from_parts)(tanh(a.x), a.y);
  const R s = sinh(a.x), c = cos(a.y), size = s * s + c * c;
  if (fabs(a.x) > 20) return F(from_parts)(copysign((R)1, a.x), 4 * sin(a.y) * c * exp(-2 * fabs(a.x)));
  return F(from_parts)(s * cosh(a.x) / size, sin(a.y) * c / size);
}
KS_UNARY(tan, F(over_i)(F(tanh)(F(times_i)(a))));

// @ asin
__device__ inline T F(asin)(T a) {
  const T p = F(sqrt)(F(from_parts)(1 - a.x, -a.y)), q = F(sqrt)(F(from_parts)(1 + a.x, a.y));
  return F(from_parts)(atan2(a.x, p.x * q.x - p.y * q.y), asinh(p.x * q.y - p.y * q.x));
}
KS_UNARY(asinh, F(over_i)(F(asin)(F(times_i)(a))));

// @ acos
__device__ inline T F(acos)(T a) {
  const T p = F(sqrt)(F(from_parts)(1 - a.x, -a.y)), q = F(sqrt)(F(from_parts)(1 + a.x, a.y));
  return F(from_parts)(2 * atan2(p.x, q.x), asinh(q.x * p.y - q.y * p.x));
}

// @ acosh
__device__ inline T F(acosh)(T a) {
  const T p = F(sqrt)(F(from_parts)(a.x - 1, a.y)), q = F(sqrt)(F(from_parts)(a.x + 1, a.y));
  return F(from_parts)(asinh(p.x * q.x + p.y * q.y), 2 * atan2(p.y, q.x));
}

// @ atanh
__device__ inline T F(atanh)(T a) {
  const R x = fabs(a.x), size = hypot(1 - x, a.y);
  const R real = isinf(size) ? 0 : size < (R)0.5 ? log(hypot(1 + x, a.y) / size) / 2 : log1p(x / size * (4 / size)) / 4;
  const R imaginary =
      size > (R)1e18 ? copysign((R)1.57079632679489662, a.y) : atan2(2 * a.y, (1 - x) * (1 + x) - a.y * a.y) / 2;
  return F(from_parts)(copysign(real, a.x), imaginary);
}
KS_UNARY(atan, F(over_i)(F(atanh)(F(times_i)(a))));
