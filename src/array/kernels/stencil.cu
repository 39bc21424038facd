// A stencil. A thread marches along the axis M, at fixed coordinates on the axes P and Q; on a GPU, neighboring threads
// differ in Q. For each axis X, the host defines KS_BOUNDARY_X, the stride KS_STRIDE_X, how far the constant offsets
// reach, KS_BELOW_X and KS_ABOVE_X, and the margins that are skipped, KS_HEAD_X and KS_TAIL_X. It replaces the names of
// the user's pieces of code. Locals have the prefix ks_, so as to leave all other names to those.
#define KS_ITEMS 2
#define KS_WRAP 0
#define KS_REFLECT 1
#define KS_MIRROR 2
#define KS_CONSTANT 4

// The step from `at` to the element that stands for the one `offset` away. Beyond a border, any will do.
__device__ inline long long ks_step_to(int boundary, long long at, long long offset, long long extent) {
  long long to = at + offset;
  if (to >= 0 && to < extent) return offset;
  if (boundary != KS_WRAP && boundary != KS_REFLECT && boundary != KS_MIRROR) return (to < 0 ? 0 : extent - 1) - at;
  const long long period = boundary == KS_WRAP      ? extent
                           : boundary == KS_REFLECT ? 2 * extent
                           : extent > 1             ? 2 * extent - 2
                                                    : 1;
  if (to < -period || to >= 2 * period) to %= period;
  to += to < 0 ? period : to >= period ? -period : 0;
  return (to < extent ? to : period - to - (boundary == KS_REFLECT ? 1 : 0)) - at;
}

// Near offsets cost nothing: along P and Q their steps are in a table, and along M most of the way is clear of the
// ends.
#define KS_IS_NEAR(X, offset) ((offset) >= -KS_BELOW_##X && (offset) <= KS_ABOVE_##X)
#define KS_FOLD(X, offset) ks_step_to(KS_BOUNDARY_##X, ks_at_##X, offset, ks_extent_##X)
#define KS_TABLE(X)                                                                                  \
  long long ks_steps_##X[KS_BELOW_##X + KS_ABOVE_##X + 1];                                           \
  _Pragma("unroll") for (int ks_k = 0; ks_k <= KS_BELOW_##X + KS_ABOVE_##X; ++ks_k) {                \
    ks_steps_##X[ks_k] = ks_k == KS_BELOW_##X ? 0 : KS_FOLD(X, ks_k - KS_BELOW_##X) * KS_STRIDE_##X; \
  }
#define KS_SIDEWAYS(X, offset)                                                               \
  (KS_IS_NEAR(X, offset) ? ks_steps_##X[KS_IS_NEAR(X, offset) ? (offset) + KS_BELOW_##X : 0] \
                         : KS_FOLD(X, offset) * KS_STRIDE_##X)
#define KS_IS_CLEAR(offset) ((offset) == 0 || (ks_is_clear && KS_IS_NEAR(M, offset)))
#define KS_PLACE(m, p, q)                                                                                      \
  (ks_base + (ks_step + (KS_IS_CLEAR(m) ? (long long)(m) : KS_FOLD(M, m))) * KS_STRIDE_M + KS_SIDEWAYS(P, p) + \
   KS_SIDEWAYS(Q, q))
#define KS_IS_WITHIN(X, offset)                       \
  (KS_BOUNDARY_##X != KS_CONSTANT || (offset) == 0 || \
   (unsigned long long)(ks_at_##X + (offset)) < (unsigned long long)ks_extent_##X)
#define KS_IS_INSIDE(m, p, q) ((KS_IS_CLEAR(m) || KS_IS_WITHIN(M, m)) & KS_IS_WITHIN(P, p) & KS_IS_WITHIN(Q, q))
#define KS_CENTER (ks_base + ks_step * KS_STRIDE_M)

// A block takes `ks_span` points along M, of a patch of P and Q that is 2^ks_spread wide and `ks_rows` high.
__global__ void KS_NAME(long long ks_first, long long ks_extent_M, long long ks_extent_P, long long ks_extent_Q,
                        long long ks_span, int ks_spread, int ks_rows KS_PARAMETERS) {
  const long long ks_across = ((ks_extent_Q - KS_TAIL_Q - 1) >> ks_spread) + 1,
                  ks_down = (ks_extent_P - KS_TAIL_P - 1) / ks_rows + 1;
  const long long ks_band = (ks_first + blockIdx.x) / ks_across, ks_part = ks_band / ks_down;
  const long long ks_top = (ks_band - ks_part * ks_down) * ks_rows,
                  ks_left = (ks_first + blockIdx.x - ks_band * ks_across) << ks_spread;
  const long long ks_begin = KS_HEAD_M + ks_part * ks_span;
  const long long ks_end = ks_begin + ks_span < ks_extent_M - KS_TAIL_M ? ks_begin + ks_span : ks_extent_M - KS_TAIL_M;
  const long long ks_clear_end = ks_end < ks_extent_M - KS_ABOVE_M ? ks_end : ks_extent_M - KS_ABOVE_M;
#if KS_ON_GPU
  for (int ks_line = threadIdx.x, ks_once = 0; ks_once < 1; ++ks_once) {
#else
  for (int ks_line = 0; ks_line < ks_rows << ks_spread; ++ks_line) {
#endif
    const long long ks_at_P = ks_top + (ks_line >> ks_spread), ks_at_Q = ks_left + (ks_line & ((1 << ks_spread) - 1));
    if (ks_at_P < KS_HEAD_P || ks_at_P >= ks_extent_P - KS_TAIL_P || ks_at_Q < KS_HEAD_Q ||
        ks_at_Q >= ks_extent_Q - KS_TAIL_Q)
      continue;
    KS_TABLE(P);
    KS_TABLE(Q);
    KS_LINE_NAMES;
    {
      KS_BEFORE;
      for (long long ks_next = ks_begin; ks_next < ks_end;) {
        const long long ks_base = ks_next * KS_STRIDE_M + ks_at_P * KS_STRIDE_P + ks_at_Q * KS_STRIDE_Q;
        const long long ks_count = KS_ON_GPU ? KS_ITEMS : ks_clear_end - ks_next;
        if (ks_next >= KS_BELOW_M && ks_next + (KS_ON_GPU ? KS_ITEMS : 1) <= ks_clear_end) {
#if KS_ON_GPU
#pragma unroll
#endif
          for (long long ks_step = 0; ks_step < ks_count; ++ks_step) {
            const bool ks_is_clear = true;
            const long long ks_at_M = ks_next + ks_step;
            KS_CLEAR_POINT;
          }
          ks_next += ks_count;
        } else {
          const bool ks_is_clear = false;
          const long long ks_step = 0, ks_at_M = ks_next++;
          KS_EDGE_POINT;
        }
      }
      KS_AFTER;
    }
  ks_line_done:;
  }
}
