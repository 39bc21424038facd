// Each matrix, with zeros around it, above an identity that starts at row `top`. One that is not finite becomes zeros.
// A symmetric one comes from its lower triangle.
__global__ void ks_pack(real* work, const real* from, const real* peaks, int scales, long long count, long long m,
                        int n, long long from_size, long long from_row, long long from_column, long long top,
                        long long rows, int pitch, int group) {
  const long long entry = ks_quotient(KS_THREAD_INDEX, group), line = ks_quotient(entry, pitch);
  const long long bundle = ks_quotient(line, rows), i = line - bundle * rows;
  const long long matrix = bundle * group + (KS_THREAD_INDEX - entry * group);
  const long long j = entry - line * pitch;
  real value = i - top == j;
  if (matrix < count && i < m && j < n && isfinite(peaks[matrix])) {
    const bool mirrors = !KS_IS_SVD && j > i;
    value = from[matrix * from_size + (mirrors ? j : i) * from_row + (mirrors ? i : j) * from_column];
    if (scales) value = ldexp(value, ks_shift(peaks[matrix]));
  }
  work[KS_THREAD_INDEX] = value;
}

// The eigenvalue or the singular value of each column, still scaled.
__global__ void ks_measure(real* values, const real* work, int m, int n, int rows, int pitch, int group) {
  const int j = (int)(KS_THREAD_INDEX % n);
  const real* column = work + ks_packed_start(KS_THREAD_INDEX / n, group, (long long)rows * pitch) + j * group;
#if KS_IS_SVD
  real sum = 0;
  for (long long i = 0; i < m; ++i) sum += column[i * pitch * group] * column[i * pitch * group];
  values[KS_THREAD_INDEX] = sum > KS_FLOOR ? sqrt(sum) : 0;
#else
  values[KS_THREAD_INDEX] = column[(long long)j * pitch * group];
#endif
}

// Sorts by counting. `marks` tells whether any matrix failed, and whether any column vanished.
__global__ void ks_sort_values(real* sorted, int* order, bool* converged, int* marks, const real* values,
                               const real* peaks, const real* last_sweeps, int sweeps, int n) {
  const long long matrix = KS_THREAD_INDEX / n;
  const int j = (int)(KS_THREAD_INDEX % n);
  const real own = values[KS_THREAD_INDEX];
  int rank = 0;
  for (int k = 0; k < n; ++k) {
    const real other = values[matrix * n + k];
    rank += other == own ? k < j : (other < own) != KS_IS_SVD;
  }
  const bool is_good = isfinite(peaks[matrix]) && last_sweeps[matrix] < sweeps;
  sorted[matrix * n + rank] = is_good ? ldexp(own, -ks_shift(peaks[matrix])) : NAN;
  order[matrix * n + rank] = j;
  if (j == 0) converged[matrix] = is_good;
  if (j == 0 && !is_good) atomicOr(marks, 1);
  if (rank == n - 1 && own == 0 && KS_IS_SVD) atomicOr(marks + 1, 1);
}

// `m` rows from `top` on, with the columns in order, and if `divides`, of length 1 or 0.
__global__ void ks_sorted_columns(real* to, const real* work, const int* order, const real* values, int divides, int m,
                                  int n, int top, int rows, int pitch, int group) {
  const long long line = ks_quotient(KS_THREAD_INDEX, n), matrix = ks_quotient(line, m);
  const int j = order[matrix * n + (KS_THREAD_INDEX - line * n)];
  const long long i = top + (line - matrix * m);
  const real value = work[ks_packed_start(matrix, group, (long long)rows * pitch) + (i * pitch + j) * group];
  const real length = divides ? values[matrix * n + j] : 1;
  to[KS_THREAD_INDEX] = length > 0 ? value / length : 0;
}
