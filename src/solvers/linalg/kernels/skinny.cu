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

// parts (y, rank, n) of factor (rank, m) times the transpose of X. KS_ACROSS threads share KS_RUN rows.
#define KS_STAGED (128 * KS_RUN)
#define KS_BAND (128 / KS_ACROSS * KS_RUN)

__global__ void __launch_bounds__(128, KS_ALONG_BLOCKS)
    ks_times_transpose(real* __restrict__ parts, const real* __restrict__ x, const real* __restrict__ factor, int n,
                       int m, int rank, int share) {
  __shared__ ks_run staged[KS_RANK][128];
  const int lane = threadIdx.x % KS_ACROSS, top = blockIdx.x * KS_BAND + threadIdx.x / KS_ACROSS * KS_RUN;
  const int first = blockIdx.y * share, stop = min(first + share, m);
  real sums[KS_RANK][KS_RUN];
#pragma unroll
  for (int at = 0; at < KS_RANK * KS_RUN; ++at) sums[at / KS_RUN][at % KS_RUN] = 0;
  for (int left = first; left < stop; left += KS_STAGED) {
    __syncthreads();
#pragma unroll 4
    for (int k = 0; k < KS_RANK; ++k) {
#pragma unroll
      for (int c = 0; c < KS_RUN; ++c) {
        const int at = c * 128 + threadIdx.x;
        ((real*)staged[k])[at] = k < rank && left + at < stop ? factor[(long long)k * m + left + at] : 0;
      }
    }
    __syncthreads();
    for (int done = lane; done < 128 && left + done * KS_RUN < stop; done += KS_ACROSS * KS_AHEAD) {
      real values[KS_AHEAD][KS_RUN][KS_RUN];
#pragma unroll
      for (int at = 0; at < KS_AHEAD * KS_RUN; ++at) {
        const int own = left + (done + at % KS_AHEAD * KS_ACROSS) * KS_RUN, j = own < m ? own : 0;
        ks_read_run(values[at % KS_AHEAD][at / KS_AHEAD], x + (long long)min(top + at / KS_AHEAD, n - 1) * m + j,
                    m - j);
      }
#pragma unroll
      for (int at = 0; at < KS_AHEAD * KS_RANK; ++at) {
        const int ahead = at / KS_RANK, k = at % KS_RANK;
        const ks_run run = staged[k][done + ahead * KS_ACROSS];
        real weights[KS_RUN];
        KS_SPREAD(weights, run);
#pragma unroll
        for (int c = 0; c < KS_RUN * KS_RUN; ++c)
          sums[k][c % KS_RUN] += weights[c / KS_RUN] * values[ahead][c % KS_RUN][c / KS_RUN];
      }
    }
  }
  __syncthreads();
#pragma unroll
  for (int at = 0; at < KS_RANK * KS_RUN; ++at)
    ((real*)staged[at / KS_RUN])[(top % KS_BAND + at % KS_RUN) * KS_ACROSS + lane] = sums[at / KS_RUN][at % KS_RUN];
  __syncthreads();
  for (int at = threadIdx.x; at < rank * KS_BAND; at += 128) {
    const int k = at / KS_BAND, i = at % KS_BAND;
    real sum = 0;
    for (int c = 0; c < KS_ACROSS; ++c) sum += ((real*)staged[k])[i * KS_ACROSS + (c + i) % KS_ACROSS];
    if (blockIdx.x * KS_BAND + i < n) parts[((long long)blockIdx.y * rank + k) * n + blockIdx.x * KS_BAND + i] = sum;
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
