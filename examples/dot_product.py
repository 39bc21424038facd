"""A dot product in three ways: as a kernel with shared memory, as a snippet, and as an expression."""

import kernsmith as ks

SOURCE = """
__global__ void dot(float* total, const float* x, const float* y, int n) {
  __shared__ float sums[BLOCK];
  float sum = 0;
  for (int i = blockIdx.x * BLOCK + threadIdx.x; i < n; i += gridDim.x * BLOCK) sum += x[i] * y[i];
  sums[threadIdx.x] = sum;
  for (int half = BLOCK / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(total, sums[0]);
}
"""

x, y = ks.Random(seed=1).uniform((2, 100_003), "float32")

total = ks.zeros(1, "float32")
ks.Program(SOURCE, values={"BLOCK": 128}).kernel("dot")(total, x, y, x.size, grid=32, block=128)
print("kernel:    ", total.item())

# These two never store the products, and give the same bits in every run.
dot = ks.Reduction("const float* x, const float* y", map="x[i] * y[i]", dtype="float32")
print("snippet:   ", dot(x, y).item())
print("expression:", ks.sum(x * y).item())
