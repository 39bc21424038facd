// A thread takes KS_BUNDLE lines down and up again. With KS_ACROSS they are neighbors in memory, and share vector
// instructions; otherwise they only hide each other's latency.
#if KS_ACROSS
#define KS_EACH_LINE for (int line = 0; line < lines; ++line)
#define KS_PLACE (i * inner + line)
#else
// Past the last line, it is done again.
#define KS_EACH_LINE _Pragma("unroll") for (int line = 0; line < KS_BUNDLE; ++line)
#define KS_PLACE ((min(line, lines - 1) * n + i) * inner)
#endif

__global__ void ks_sweep_lines(real* to, const real* from, const real* table, long long first, long long outer,
                               long long n, long long inner, int is_periodic, real last_weight) {
  const long long bundle = first + KS_THREAD_INDEX, across = KS_ACROSS ? (inner + KS_BUNDLE - 1) / KS_BUNDLE : inner;
  const long long plane = bundle / across * (KS_ACROSS ? 1 : KS_BUNDLE);
  const long long column = bundle % across * (KS_ACROSS ? KS_BUNDLE : 1);
  const int lines = (int)min(KS_ACROSS ? inner - column : outer - plane, (long long)KS_BUNDLE);
  to += plane * n * inner + column, from += plane * n * inner + column;
  real carried[KS_BUNDLE], last[KS_BUNDLE];
  KS_EACH_LINE carried[line] = 0;
  for (long long i = 0; i < n; ++i) {
    const real scale = table[i], forward = table[n + i];
    KS_EACH_LINE carried[line] = scale * from[KS_PLACE] + forward * carried[line];
    KS_EACH_LINE to[KS_PLACE] = carried[line];
  }
  KS_EACH_LINE last[line] = carried[line];
  for (long long i = n - 2; i >= 0; --i) {
    const real backward = table[2 * n + i];
    KS_EACH_LINE carried[line] = to[KS_PLACE] + backward * carried[line];
    KS_EACH_LINE to[KS_PLACE] = carried[line];
  }
  for (long long i = 0; i < n && is_periodic; ++i) {
    const real correction = table[3 * n + i];
    if (correction == 0) continue;
    for (int line = 0; line < lines; ++line) to[KS_PLACE] -= correction * (carried[line] + last_weight * last[line]);
  }
}
