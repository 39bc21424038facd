// 32 threads take a task. They stand side by side along a row, as many as its length suits, and each works on KS_ROWS
// rows at once, so that many loads are in flight and one element of x serves them all.
#define KS_PITCH 33

// Adds this thread's part of one term. Past the task's last row it reads that again, which is cheaper than a test.
__device__ inline void ks_add_term(const ks_value* __restrict__ a, const ks_value* __restrict__ x, int columns,
                                   int rows, int spread, int lane, ks_value* sums) {
  const int width = 1 << spread;
  const ks_value* row[KS_ROWS];
#pragma unroll
  for (int r = 0; r < KS_ROWS; ++r)
    row[r] = a + (unsigned long long)(unsigned)min((lane + 32 * r) >> spread, rows - 1) * (unsigned)columns;
#pragma unroll 1
  for (unsigned j = lane & (width - 1); j < columns; j += KS_DEPTH * width) {
    ks_value factors[KS_DEPTH], values[KS_DEPTH][KS_ROWS];
#pragma unroll
    for (int k = 0; k < KS_DEPTH; ++k) {
      const unsigned at = j + k * width;
      const bool is_inside = k == 0 || at < columns;
#pragma unroll
      for (int r = 0; r < KS_ROWS; ++r) values[k][r] = is_inside ? row[r][at] : 0;
      factors[k] = is_inside ? x[at] : 0;
    }
#pragma unroll
    for (int k = 0; k < KS_DEPTH; ++k) {
#pragma unroll
      for (int r = 0; r < KS_ROWS; ++r) sums[r] += values[k][r] * factors[k];
    }
  }
}

__global__ void __launch_bounds__(KS_BLOCK)
    ks_ragged_gemv(long long first, long long count, const ks_task* __restrict__ tasks,
                   const ks_term* __restrict__ terms, const ks_value* __restrict__ a, const ks_value* __restrict__ x,
                   ks_value* y, ks_value alpha, ks_value beta) {
  __shared__ ks_value partial[KS_BLOCK / 32][KS_ROWS * KS_PITCH];
  const int lane = threadIdx.x % 32, team = threadIdx.x / 32;
  const long long index = (first + blockIdx.x) * (KS_BLOCK / 32) + team;
  const ks_task task = tasks[index < count ? index : count];
  ks_value sums[KS_ROWS];
#pragma unroll
  for (int r = 0; r < KS_ROWS; ++r) sums[r] = 0;
  long long from = task.a, vector = task.x;
  int columns = task.columns;
#pragma unroll 1
  for (int done = 0;; ++done) {
    ks_add_term(a + from + (long long)task.first_row * columns, x + vector, columns, task.rows, task.spread, lane,
                sums);
    if (done == task.more_terms) break;
    const ks_term term = terms[task.next_term + done];
    from = term.a, vector = term.x, columns = term.columns;
  }
#pragma unroll
  for (int r = 0; r < KS_ROWS; ++r) partial[team][r * KS_PITCH + lane] = sums[r];
#if KS_WARPS
  __syncwarp();
#else
  __syncthreads();
#endif
#pragma unroll 1
  for (int i = lane; i < task.rows; i += 32) {
    const int at = (i << task.spread) + ((i << task.spread) >> 5);
    ks_value sum = partial[team][at];
#pragma unroll 1
    for (int k = 1; k < 1 << task.spread; ++k) sum += partial[team][at + k];
    y[task.y + i] = beta == 0 ? alpha * sum : alpha * sum + beta * y[task.y + i];
  }
}
