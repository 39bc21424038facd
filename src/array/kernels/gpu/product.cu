// Products of stacked m x k and k x n matrices with any strides, into contiguous ones. A block makes a tile of 64 x 64,
// and a thread 4 x 4 of it.
#define KS_DEPTH 16

__global__ void ks_product(long long first, long long m, long long n, long long k, const ks_value* a, long long a_plane,
                           long long a_row, long long a_step, const ks_value* b, long long b_plane, long long b_step,
                           long long b_column, ks_value* c) {
  __shared__ ks_value left[KS_DEPTH][64 + 1], right[KS_DEPTH][64 + 1];
  const long long across = (n + 63) / 64, down = (m + 63) / 64, band = (first + blockIdx.x) / across,
                  plane = band / down;
  const long long top = (band - plane * down) * 64, start = (first + blockIdx.x - band * across) * 64;
  const int x = threadIdx.x % 16, y = threadIdx.x / 16;
  ks_value sums[4][4];
#pragma unroll
  for (int at = 0; at < 16; ++at) sums[at / 4][at % 4] = KS_ZERO;
  for (long long done = 0; done < k; done += KS_DEPTH) {
    // Neighboring threads read along whichever axis is contiguous.
#pragma unroll
    for (int at = threadIdx.x; at < 64 * KS_DEPTH; at += 256) {
      const int i = a_step == 1 ? at / KS_DEPTH : at % 64, p = a_step == 1 ? at % KS_DEPTH : at / 64;
      const int j = b_step == 1 ? at / KS_DEPTH : at % 64, q = b_step == 1 ? at % KS_DEPTH : at / 64;
      left[p][i] = top + i < m && done + p < k ? a[plane * a_plane + (top + i) * a_row + (done + p) * a_step] : KS_ZERO;
      right[q][j] =
          start + j < n && done + q < k ? b[plane * b_plane + (done + q) * b_step + (start + j) * b_column] : KS_ZERO;
    }
    __syncthreads();
#pragma unroll
    for (int p = 0; p < KS_DEPTH; ++p) {
#pragma unroll
      for (int at = 0; at < 16; ++at)
        sums[at / 4][at % 4] =
            KS_ADD_PRODUCT(sums[at / 4][at % 4], left[p][y + 16 * (at / 4)], right[p][x + 16 * (at % 4)]);
    }
    __syncthreads();
  }
#pragma unroll
  for (int at = 0; at < 16; ++at) {
    const long long row = top + y + 16 * (at / 4), column = start + x + 16 * (at % 4);
    if (row < m && column < n) c[(plane * m + row) * n + column] = sums[at / 4][at % 4];
  }
}
