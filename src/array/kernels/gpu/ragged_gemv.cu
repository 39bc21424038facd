// 32 threads take a task. They stand side by side along a row, as many as its length suits, and each works on KS_ROWS
// rows at once, so that many loads are in flight and one element of x serves them all.
#define KS_PITCH 33

__global__ void __launch_bounds__(KS_BLOCK, KS_RESIDENT)
    ks_ragged_gemv(long long first, long long count, const ks_task* __restrict__ tasks, const ks_term* __restrict__ terms,
                   const ks_value* __restrict__ a, const ks_value* __restrict__ x, ks_value* y, ks_value alpha, ks_value beta) {
  __shared__ ks_value partial[KS_BLOCK / 32][KS_ROWS * KS_PITCH];
  const int lane = threadIdx.x % 32, team = threadIdx.x / 32;
  const long long index = (first + blockIdx.x) * (KS_BLOCK / 32) + team;
  const ks_task task = tasks[index < count ? index : count];
  const int width = 1 << task.spread, height = 32 >> task.spread;
  const int across = lane & (width - 1), down = lane >> task.spread;
  ks_value sums[KS_ROWS];
#pragma unroll
  for (int r = 0; r < KS_ROWS; ++r) sums[r] = 0;
  long long from = task.a, vector = task.x;
  int columns = task.columns;
  for (int done = 0;; ++done) {
    const ks_value* row = a + from + (long long)(task.first_row + down) * columns + across;
    const ks_value* factor = x + vector + across;
    const long long step = (long long)height * columns;
    for (int left = columns - across; left > 0; left -= KS_DEPTH * width, row += KS_DEPTH * width, factor += KS_DEPTH * width) {
      ks_value factors[KS_DEPTH], values[KS_ROWS][KS_DEPTH];
#pragma unroll
      for (int r = 0; r < KS_ROWS; ++r) {
#pragma unroll
        for (int k = 0; k < KS_DEPTH; ++k)
          values[r][k] = k * width < left && down + r * height < task.rows ? row[r * step + k * width] : 0;
      }
#pragma unroll
      for (int k = 0; k < KS_DEPTH; ++k) factors[k] = k * width < left ? factor[k * width] : 0;
#pragma unroll
      for (int r = 0; r < KS_ROWS; ++r) {
#pragma unroll
        for (int k = 0; k < KS_DEPTH; ++k) sums[r] += values[r][k] * factors[k];
      }
    }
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
  for (int i = lane; i < task.rows; i += 32) {
    const int at = (i >> (5 - task.spread)) * KS_PITCH + ((i & (height - 1)) << task.spread);
    ks_value sum = 0;
    for (int k = 0; k < width; ++k) sum += partial[team][at + k];
    y[task.y + i] = beta == 0 ? alpha * sum : alpha * sum + beta * y[task.y + i];
  }
}
