
__global__ void k(unsigned* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  volatile unsigned waste = 0;
  for (int j = 0; j < 20 + 20000 * (WASTE); ++j) waste = waste + j;
  y[i] = i + 1;
}
