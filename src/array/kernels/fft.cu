// One pass of Stockham's transform, which needs no reordering. Each of the lines has RADIX * `reach` numbers, in
// `stride` transforms that interleave; the pass splits each of those into RADIX shorter ones. `turns` holds the roots
// of unity for the whole transform, and those of this pass are `turn_step` apart. A block does `span` butterflies.
#define KS_PASS(name, RADIX, butterfly)                                                                             \
  __global__ void name(long long first, long long count, int span, long long reach, unsigned long long reach_magic, \
                       int reach_shift, long long stride, unsigned long long stride_magic, int stride_shift,        \
                       long long turn_step, long long size, const ks_value* __restrict__ turns,                     \
                       const ks_value* __restrict__ from, ks_value* __restrict__ to) {                              \
    const long long start = (first + blockIdx.x) * span, end = start + span < count ? start + span : count;         \
    ks_value roots[RADIX];                                                                                          \
    _Pragma("unroll") for (int j = 0; j < RADIX; ++j) roots[j] = turns[j * (size / RADIX)];                         \
    for (long long index = start + KS_THREAD; index < end; index += KS_BLOCK) {                                     \
      const long long line = ks_divide(index, reach_magic, reach_shift), at = index - line * reach;                 \
      const long long place = ks_divide(at, stride_magic, stride_shift);                                            \
      ks_value in[RADIX], out[RADIX];                                                                               \
      _Pragma("unroll") for (int j = 0; j < RADIX; ++j) in[j] = from[(line * RADIX + j) * reach + at];              \
      butterfly(RADIX);                                                                                             \
      ks_value* target = to + line * RADIX * reach + at + place * stride * (RADIX - 1);                             \
      _Pragma("unroll") for (int j = 0; j < RADIX; ++j) {                                                           \
        target[j * stride] = j == 0 || place == 0 ? out[j] : KS_MULTIPLY(out[j], turns[j * place * turn_step]);     \
      }                                                                                                             \
    }                                                                                                               \
  }

#define KS_TWO(RADIX) out[0] = KS_ADD(in[0], in[1]), out[1] = KS_SUBTRACT(in[0], in[1])

// The second root is i or -i, by the direction.
#define KS_FOUR(RADIX)                                                                         \
  const ks_value even = KS_ADD(in[0], in[2]), odd = KS_ADD(in[1], in[3]);                      \
  const ks_value near = KS_SUBTRACT(in[0], in[2]), gap = KS_SUBTRACT(in[1], in[3]);            \
  const ks_value far = roots[1].y > 0 ? KS_COMPLEX(-gap.y, gap.x) : KS_COMPLEX(gap.y, -gap.x); \
  out[0] = KS_ADD(even, odd), out[1] = KS_ADD(near, far), out[2] = KS_SUBTRACT(even, odd),     \
  out[3] = KS_SUBTRACT(near, far)

#define KS_ANY(RADIX)                                                                     \
  _Pragma("unroll") for (int j = 0; j < RADIX; ++j) {                                     \
    out[j] = in[0];                                                                       \
    _Pragma("unroll") for (int k = 1; k < RADIX; ++k) {                                   \
      out[j] = KS_ADD(out[j], j == 0 ? in[k] : KS_MULTIPLY(in[k], roots[j * k % RADIX])); \
    }                                                                                     \
  }

KS_PASS(ks_fft_2, 2, KS_TWO);
KS_PASS(ks_fft_3, 3, KS_ANY);
KS_PASS(ks_fft_4, 4, KS_FOUR);
KS_PASS(ks_fft_5, 5, KS_ANY);
KS_PASS(ks_fft_7, 7, KS_ANY);
