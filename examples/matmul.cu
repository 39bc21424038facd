// c = a b for n x n matrices, with five values to tune. A block has BX x BY threads, each of which makes TX x TY
// elements, from BK columns of a and rows of b at a time.
__global__ void __launch_bounds__(BX* BY) matmul(float* c, const float* a, const float* b, int n) {
  constexpr int width = BX * TX, height = BY * TY;
  __shared__ float left[BK][height + 1], right[BK][width];
  const int thread = threadIdx.y * BX + threadIdx.x, top = blockIdx.y * height, start = blockIdx.x * width;
  float sums[TY][TX] = {};
  for (int done = 0; done < n; done += BK) {
    for (int at = thread; at < BK * height; at += BX * BY) {
      const int i = at / BK, k = at % BK;
      left[k][i] = top + i < n && done + k < n ? a[(top + i) * n + done + k] : 0;
    }
    for (int at = thread; at < BK * width; at += BX * BY) {
      const int k = at / width, j = at % width;
      right[k][j] = start + j < n && done + k < n ? b[(done + k) * n + start + j] : 0;
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < BK; ++k) {
#pragma unroll
      for (int y = 0; y < TY; ++y) {
#pragma unroll
        for (int x = 0; x < TX; ++x) sums[y][x] += left[k][threadIdx.y + y * BY] * right[k][threadIdx.x + x * BX];
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int y = 0; y < TY; ++y) {
#pragma unroll
    for (int x = 0; x < TX; ++x) {
      const int i = top + threadIdx.y + y * BY, j = start + threadIdx.x + x * BX;
      if (i < n && j < n) c[i * n + j] = sums[y][x];
    }
  }
}
