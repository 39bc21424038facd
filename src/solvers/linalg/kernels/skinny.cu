// The products of X (n x m) with a factor of up to KS_RANK rows, at the speed at which X can be read. Each splits its
// sum among the blocks along y, and leaves a part for each. A thread reads KS_PACK neighbors of a row at a time.
#ifdef KS_ON_CUDA
#define KS_READ_ONCE(from) __ldcs(from)
#define KS_FETCH(from) asm volatile("prefetch.global.L2 [%0];" : : "l"(from))
#else
#define KS_READ_ONCE(from) (*(from))
#define KS_FETCH(from)
#endif

// Past the row's `room`, it repeats the last number.
__device__ __forceinline__ void ks_read_pack(real* to, const real* from, int room) {
#if KS_ALIGNED
  const ks_pack_t pack = KS_READ_ONCE((const ks_pack_t*)from);
  KS_SPREAD(to, pack);
#else
#pragma unroll
  for (int c = 0; c < KS_PACK; ++c) to[c] = from[min(c, room - 1)];
#endif
}

// parts (y, rank, m) of factor (rank, n) times X. A thread has KS_PACK columns, and reads KS_DEPTH rows at once.
#define KS_DEPTH 8

__global__ void __launch_bounds__(128, KS_DOWN_BLOCKS)
    ks_times_x(real* __restrict__ parts, const real* __restrict__ x, const real* __restrict__ factor, int n, int m,
               int rank, int share) {
  __shared__ ks_pack_t staged[128][KS_RANK / KS_PACK + 1];
  const int own = (blockIdx.x * 128 + threadIdx.x) * KS_PACK, j = own < m ? own : 0;
  const int first = blockIdx.y * share, stop = min(first + share, n);
  real sums[KS_RANK][KS_PACK];
#pragma unroll
  for (int at = 0; at < KS_RANK * KS_PACK; ++at) sums[at / KS_PACK][at % KS_PACK] = 0;
  for (int top = first; top < stop; top += 128) {
    const int row = top + threadIdx.x;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < KS_RANK; ++k)
      ((real*)staged[threadIdx.x])[k] = k < rank && row < stop ? factor[(long long)k * n + row] : 0;
    __syncthreads();
    for (int done = 0; done < min(128, stop - top); done += KS_DEPTH) {
      real values[KS_DEPTH][KS_PACK];
#pragma unroll
      for (int i = 0; i < KS_DEPTH; ++i)
        ks_read_pack(values[i], x + (long long)min(top + done + i, n - 1) * m + j, m - j);
#pragma unroll
      for (int i = 0; i < KS_DEPTH; ++i) {
        real weights[KS_RANK];
#pragma unroll
        for (int k = 0; k < KS_RANK; k += KS_PACK) {
          const ks_pack_t pack = staged[done + i][k / KS_PACK];
          KS_SPREAD(weights + k, pack);
        }
#pragma unroll
        for (int at = 0; at < KS_RANK * KS_PACK; ++at)
          sums[at / KS_PACK][at % KS_PACK] += weights[at / KS_PACK] * values[i][at % KS_PACK];
      }
    }
  }
#pragma unroll
  for (int at = 0; at < KS_RANK * KS_PACK; ++at) {
    if (at / KS_PACK < rank && own + at % KS_PACK < m)
      parts[((long long)blockIdx.y * rank + at / KS_PACK) * m + own + at % KS_PACK] = sums[at / KS_PACK][at % KS_PACK];
  }
}

// parts (y, rank, n) of factor (rank, m) times the transpose of X. KS_ACROSS threads share KS_ROWS rows, and each reads
// KS_AHEAD packs of each at once.
#define KS_ACROSS 8
#define KS_ROWS 4
#define KS_AHEAD (KS_DOUBLE ? 2 : 4)
#define KS_LINES (KS_ACROSS * KS_AHEAD / 8)
#define KS_BAND (128 / KS_ACROSS * KS_ROWS)

__global__ void __launch_bounds__(128, KS_ALONG_BLOCKS)
    ks_times_transpose(real* __restrict__ parts, const real* __restrict__ x, const real* __restrict__ factor, int n,
                       int m, int rank, int share) {
  __shared__ ks_pack_t staged[KS_RANK][128];
  const int lane = threadIdx.x % KS_ACROSS, own_row = threadIdx.x / KS_ACROSS * KS_ROWS, top = blockIdx.x * KS_BAND;
  const int first = blockIdx.y * share, stop = min(first + share, m);
  real sums[KS_RANK][KS_ROWS];
#pragma unroll
  for (int at = 0; at < KS_RANK * KS_ROWS; ++at) sums[at / KS_ROWS][at % KS_ROWS] = 0;
  for (int left = first; left < stop; left += 128 * KS_PACK) {
    __syncthreads();
#pragma unroll
    for (int k = 0; k < KS_RANK; ++k) {
      const int j = left + threadIdx.x * KS_PACK;
      const real* from = factor + (long long)k * m + j;
      ks_pack_t pack;
#pragma unroll
      for (int c = 0; c < KS_PACK; ++c) ((real*)&pack)[c] = !KS_ALIGNED && k < rank && j + c < stop ? from[c] : 0;
      if (KS_ALIGNED && k < rank && j < stop) pack = *(const ks_pack_t*)from;
      staged[k][threadIdx.x] = pack;
    }
    __syncthreads();
    for (int done = lane; done < 128 && left + done * KS_PACK < stop; done += KS_ACROSS * KS_AHEAD) {
      real values[KS_AHEAD][KS_ROWS][KS_PACK];
#pragma unroll
      for (int at = 0; at < KS_AHEAD * KS_ROWS; ++at) {
        const int i = at / KS_AHEAD, own = left + (done + at % KS_AHEAD * KS_ACROSS) * KS_PACK, j = own < m ? own : 0;
        ks_read_pack(values[at % KS_AHEAD][i], x + (long long)min(top + own_row + i, n - 1) * m + j, m - j);
      }
      // Memory stays busy with later lines while the block computes or waits.
#pragma unroll
      for (int at = lane; at < KS_ROWS * KS_LINES; at += KS_ACROSS) {
        const int j = left + (done - lane + KS_ACROSS * KS_AHEAD + at % KS_LINES * 8) * KS_PACK;
        if (j < stop) KS_FETCH(x + (long long)min(top + own_row + at / KS_LINES, n - 1) * m + j);
      }
#pragma unroll
      for (int at = 0; at < KS_AHEAD * KS_RANK; ++at) {
        const int ahead = at / KS_RANK, k = at % KS_RANK;
        const ks_pack_t pack = staged[k][done + ahead * KS_ACROSS];
        real weights[KS_PACK];
        KS_SPREAD(weights, pack);
#pragma unroll
        for (int c = 0; c < KS_ROWS * KS_PACK; ++c)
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
