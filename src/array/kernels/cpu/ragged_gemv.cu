// A block takes KS_BUNDLE tasks.

// Adds the product of each row and `x` to its sum.
__device__ inline void ks_plain_rows(const ks_value* a, int rows, int columns, const ks_value* x, ks_value* sums) {
  for (int i = 0; i < rows; ++i) {
    ks_value sum = 0;
    for (int j = 0; j < columns; ++j) sum += a[(long long)i * columns + j] * x[j];
    sums[i] += sum;
  }
}

#ifdef KS_ON_CPU
typedef ks_value ks_lanes __attribute__((vector_size(8 * sizeof(ks_value)), aligned(sizeof(ks_value))));

__device__ inline ks_lanes ks_load(const ks_value* from) {
  __builtin_prefetch((const char*)from + 4096, 0, 2);
  return *(const ks_lanes*)from;
}

// Lanes 0 to 3 of the result are sums of neighbors from the low halves, and the others from the high halves.
__device__ inline ks_lanes ks_add_pairs(ks_lanes p, ks_lanes q) {
  return __builtin_shufflevector(p, q, 0, 2, 8, 10, 4, 6, 12, 14) +
         __builtin_shufflevector(p, q, 1, 3, 9, 11, 5, 7, 13, 15);
}

// Four rows at a time. A row's last piece overlaps the one before it, and the products that it repeats are dropped.
__device__ inline void ks_wide_rows(const ks_value* a, int rows, int columns, const ks_value* x, ks_value* sums) {
  const int last = columns - 8;
  const auto is_new = ks_lanes{0, 1, 2, 3, 4, 5, 6, 7} >= (ks_value)(-columns & 7);
  for (int i = 0; i < rows; i += 4) {
    const ks_value* row[4];
    ks_lanes parts[4];
    for (int r = 0; r < 4; ++r) {
      row[r] = a + (long long)(i + r < rows ? i + r : i) * columns;
      parts[r] = is_new ? ks_load(row[r] + last) * *(const ks_lanes*)(x + last) : ks_lanes{};
    }
    for (int j = 0; j < last; j += 8) {
      for (int r = 0; r < 4; ++r) parts[r] += ks_load(row[r] + j) * *(const ks_lanes*)(x + j);
    }
    const ks_lanes halves = ks_add_pairs(ks_add_pairs(parts[0], parts[1]), ks_add_pairs(parts[2], parts[3]));
    for (int r = 0; r < 4; ++r) sums[i + r] += halves[r] + halves[r + 4];
  }
}

// With the columns known, the loop over rows vectorizes.
template <int Columns = 1>
__device__ inline void ks_rows(const ks_value* a, int rows, int columns, const ks_value* x, ks_value* sums) {
  if constexpr (Columns < 8) {
    if (columns > Columns) return ks_rows<Columns + 1>(a, rows, columns, x, sums);
    for (int at = 0; at < rows * columns; at += 64 / sizeof(ks_value))
      __builtin_prefetch((const char*)(a + at) + 4096, 0, 2);
    if (columns == Columns) ks_plain_rows(a, rows, Columns, x, sums);
  } else {
    ks_wide_rows(a, rows, columns, x, sums);
  }
}
#else
#define ks_rows ks_plain_rows
#endif

__global__ void ks_ragged_gemv(long long first, long long count, const ks_task* __restrict__ tasks,
                               const ks_term* __restrict__ terms, const ks_value* __restrict__ a,
                               const ks_value* __restrict__ x, ks_value* y, ks_value alpha, ks_value beta) {
  const long long begin = (first + blockIdx.x) * KS_BUNDLE;
  for (long long index = begin; index < begin + KS_BUNDLE && index < count; ++index) {
    const ks_task task = tasks[index];
#ifdef KS_ON_CPU
    const ks_task& next = tasks[index + 1];
    for (int j = 0; j < next.columns && j < 256; j += 64 / sizeof(ks_value)) __builtin_prefetch(x + next.x + j);
#endif
    ks_value sums[KS_ROWS];
    for (int i = 0; i < KS_ROWS; ++i) sums[i] = 0;
    long long from = task.a, vector = task.x;
    int columns = task.columns;
    for (int done = 0;; ++done) {
      ks_rows(a + from + (long long)task.first_row * columns, task.rows, columns, x + vector, sums);
      if (done == task.more_terms) break;
      const ks_term term = terms[task.next_term + done];
      from = term.a, vector = term.x, columns = term.columns;
    }
    for (int i = 0; i < task.rows; ++i)
      y[task.y + i] = beta == 0 ? alpha * sums[i] : alpha * sums[i] + beta * y[task.y + i];
  }
}
