"""A polynomial whose coefficients are a table in constant memory. Setting the table anew compiles nothing."""

import numpy as np

import kernsmith as ks

SOURCE = """
__constant__ float table[TERMS];

// All threads read the same entry at the same time, which is what constant memory is quick at.
__global__ void polynomial(float* y, const float* x) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < TERMS; ++k) sum = sum * x[i] + table[k];
  y[i] = sum;
}
"""

program = ks.Program(SOURCE, values={"TERMS": 4})
polynomial = program.kernel("polynomial")
x = ks.asarray(np.arange(5, dtype=np.float32))
y = ks.empty_like(x)
for coefficients in [1, 0, 0, 0], [2, -3, 0, 1]:
    program.set("table", np.array(coefficients, np.float32))
    polynomial(y, x, threads=x.size)
    print(y.tolist())
