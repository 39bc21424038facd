// The products of X (n x m) with a factor of up to KS_RANK rows, at the speed at which X can be read. Each splits its
// sum among the blocks along y, and leaves a part for each. A thread reads KS_RUN neighbors of a row at a time.
#if KS_DOUBLE
#define KS_RUN 2
typedef double2 ks_run;
#define KS_SPREAD(to, run) (to)[0] = (run).x, (to)[1] = (run).y
#else
#define KS_RUN 4
typedef float4 ks_run;
#define KS_SPREAD(to, run) (to)[0] = (run).x, (to)[1] = (run).y, (to)[2] = (run).z, (to)[3] = (run).w
#endif
#ifdef KS_ON_CUDA
#define KS_READ_ONCE(from) __ldcs(from)
#else
#define KS_READ_ONCE(from) (*(from))
#endif

// Past the row's `room`, it repeats the last number.
__device__ __forceinline__ void ks_read_run(real* to, const real* from, int room) {
#if KS_ALIGNED
  const ks_run run = KS_READ_ONCE((const ks_run*)from);
  KS_SPREAD(to, run);
#else
#pragma unroll
  for (int c = 0; c < KS_RUN; ++c) to[c] = from[min(c, room - 1)];
#endif
}

// parts (y, rank, m) of factor (rank, n) times X. A thread has KS_RUN columns.
__global__ void __launch_bounds__(128, KS_DOWN_BLOCKS)
    ks_times_x(real* __restrict__ parts, const real* __restrict__ x, const real* __restrict__ factor, int n, int m,
               int rank, int share) {
  __shared__ ks_run staged[128][KS_RANK / KS_RUN + 1];
  const int own = (blockIdx.x * 128 + threadIdx.x) * KS_RUN, j = own < m ? own : 0;
  const int first = blockIdx.y * share, stop = min(first + share, n);
  real sums[KS_RANK][KS_RUN];
#pragma unroll
  for (int at = 0; at < KS_RANK * KS_RUN; ++at) sums[at / KS_RUN][at % KS_RUN] = 0;
  for (int top = first; top < stop; top += 128) {
    const int row = top + threadIdx.x;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < KS_RANK; ++k)
      ((real*)staged[threadIdx.x])[k] = k < rank && row < stop ? factor[(long long)k * n + row] : 0;
    __syncthreads();
    for (int done = 0; done < min(128, stop - top); done += KS_DEPTH) {
      real values[KS_DEPTH][KS_RUN];
#pragma unroll
      for (int i = 0; i < KS_DEPTH; ++i)
        ks_read_run(values[i], x + (long long)min(top + done + i, n - 1) * m + j, m - j);
#pragma unroll
      for (int i = 0; i < KS_DEPTH; ++i) {
        real weights[KS_RANK];
#pragma unroll
        for (int k = 0; k < KS_RANK; k += KS_RUN) {
          const ks_run run = staged[done + i][k / KS_RUN];
          KS_SPREAD(weights + k, run);
        }
#pragma unroll
        for (int at = 0; at < KS_RANK * KS_RUN; ++at)
          sums[at / KS_RUN][at % KS_RUN] += weights[at / KS_RUN] * values[i][at % KS_RUN];
      }
    }
  }
#pragma unroll
  for (int at = 0; at < KS_RANK * KS_RUN; ++at) {
    if (at / KS_RUN < rank && own + at % KS_RUN < m)
      parts[((long long)blockIdx.y * rank + at / KS_RUN) * m + own + at % KS_RUN] = sums[at / KS_RUN][at % KS_RUN];
  }
}

// parts (y, rank, n) of factor (rank, m) times the transpose of X. KS_ACROSS threads share KS_ROWS rows.
#define KS_BAND (128 / KS_ACROSS * KS_ROWS)

__global__ void __launch_bounds__(128, KS_ALONG_BLOCKS)
    ks_times_transpose(real* __restrict__ parts, const real* __restrict__ x, const real* __restrict__ factor, int n,
                       int m, int rank, int share) {
  __shared__ ks_run staged[KS_RANK][128];
  const int lane = threadIdx.x % KS_ACROSS, own_row = threadIdx.x / KS_ACROSS * KS_ROWS, top = blockIdx.x * KS_BAND;
  const int first = blockIdx.y * share, stop = min(first + share, m);
  real sums[KS_RANK][KS_ROWS];
#pragma unroll
  for (int at = 0; at < KS_RANK * KS_ROWS; ++at) sums[at / KS_ROWS][at % KS_ROWS] = 0;
  for (int left = first; left < stop; left += 128 * KS_RUN) {
    __syncthreads();
#pragma unroll
    for (int k = 0; k < KS_RANK; ++k) {
      const int j = left + threadIdx.x * KS_RUN;
      const real* from = factor + (long long)k * m + j;
      ks_run run;
#pragma unroll
      for (int c = 0; c < KS_RUN; ++c) ((real*)&run)[c] = !KS_ALIGNED && k < rank && j + c < stop ? from[c] : 0;
      if (KS_ALIGNED && k < rank && j < stop) run = *(const ks_run*)from;
      staged[k][threadIdx.x] = run;
    }
    __syncthreads();
    for (int done = lane; done < 128 && left + done * KS_RUN < stop; done += KS_ACROSS * KS_AHEAD) {
      real values[KS_AHEAD][KS_ROWS][KS_RUN];
#pragma unroll
      for (int at = 0; at < KS_AHEAD * KS_ROWS; ++at) {
        const int i = at / KS_AHEAD, own = left + (done + at % KS_AHEAD * KS_ACROSS) * KS_RUN, j = own < m ? own : 0;
        ks_read_run(values[at % KS_AHEAD][i], x + (long long)min(top + own_row + i, n - 1) * m + j, m - j);
      }
#pragma unroll
      for (int at = 0; at < KS_AHEAD * KS_RANK; ++at) {
        const int ahead = at / KS_RANK, k = at % KS_RANK;
        const ks_run run = staged[k][done + ahead * KS_ACROSS];
        real weights[KS_RUN];
        KS_SPREAD(weights, run);
#pragma unroll
        for (int c = 0; c < KS_ROWS * KS_RUN; ++c)
          sums[k][c % KS_ROWS] += weights[c / KS_ROWS] * values[ahead][c % KS_ROWS][c / KS_ROWS];
      }
    }
  }
  // The sharers' sums meet in shared memory, for one of their rows at a time.
#pragma unroll
  for (int i = 0; i < KS_ROWS; ++i) {
    __syncthreads();
#pragma unroll
    for (int k = 0; k < KS_RANK; ++k) ((real*)staged[k])[threadIdx.x] = sums[k][i];
    __syncthreads();
    for (int k = lane; k < rank && top + own_row + i < n; k += KS_ACROSS) {
      real sum = 0;
      for (int c = 0; c < KS_ACROSS; ++c) sum += ((real*)staged[k])[threadIdx.x - lane + (c + lane) % KS_ACROSS];
      parts[((long long)blockIdx.y * rank + k) * n + top + own_row + i] = sum;
    }
  }
}

// parts (block, rank, rank) of a factor times its own transpose.
__global__ void __launch_bounds__(256) ks_gram(wide* parts, const real* factor, int length, int rank) {
  __shared__ wide staged[16][129];
  const int row = threadIdx.x / 16, column = threadIdx.x % 16;
  wide sum = 0;
  for (long long left = blockIdx.x * 128; left < length; left += gridDim.x * 128) {
    __syncthreads();
#pragma unroll
    for (int j = 0; j < 128; j += 16) {
      const long long at = left + j + column;
      staged[row][j + column] = row < rank && at < length ? factor[(long long)row * length + at] : 0;
    }
    __syncthreads();
#pragma unroll 16
    for (int j = 0; j < 128; ++j) sum += staged[row][j] * staged[column][j];
  }
  if (row < rank && column < rank) parts[(blockIdx.x * rank + row) * rank + column] = sum;
}
