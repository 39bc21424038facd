// Products of stacked m x k and k x n matrices with any strides, into contiguous ones. A block makes a tile of 64 x 64,
// from a packed panel of the right matrix at a time.
#define KS_DEPTH 64

__global__ void ks_product(long long first, long long m, long long n, long long k, const ks_value* a, long long a_plane,
                           long long a_row, long long a_step, const ks_value* b, long long b_plane, long long b_step,
                           long long b_column, ks_value* c) {
  ks_value panel[KS_DEPTH][64], sums[64];
  const long long across = (n + 63) / 64, down = (m + 63) / 64, band = (first + blockIdx.x) / across,
                  plane = band / down;
  const long long top = (band - plane * down) * 64, start = (first + blockIdx.x - band * across) * 64;
  const int rows = m - top < 64 ? (int)(m - top) : 64, columns = n - start < 64 ? (int)(n - start) : 64;
  for (long long done = 0; done < k; done += KS_DEPTH) {
    const int depth = k - done < KS_DEPTH ? (int)(k - done) : KS_DEPTH;
    for (int p = 0; p < depth; ++p) {
      for (int j = 0; j < columns; ++j) panel[p][j] = b[plane * b_plane + (done + p) * b_step + (start + j) * b_column];
      for (int j = columns; j < 64; ++j) panel[p][j] = KS_ZERO;
    }
    for (int i = 0; i < rows; ++i) {
      const ks_value* from = a + plane * a_plane + (top + i) * a_row + done * a_step;
      ks_value* to = c + (plane * m + top + i) * n + start;
      for (int j = 0; j < 64; ++j) sums[j] = KS_ZERO;
      for (int p = 0; p < depth; ++p) {
        for (int j = 0; j < 64; ++j) sums[j] = KS_ADD_PRODUCT(sums[j], from[p * a_step], panel[p][j]);
      }
      for (int j = 0; j < columns; ++j) to[j] = done == 0 ? sums[j] : KS_ADD(to[j], sums[j]);
    }
  }
}
