"""A PyCUDA script, for `python -m kernsmith.pycuda`."""

import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as cuda
from pycuda import gpuarray
from pycuda.compiler import SourceModule
from pycuda.elementwise import ElementwiseKernel

module = SourceModule("""
__constant__ float shift;
__global__ void twice(float* out, const float* in) { out[threadIdx.x] = 2 * in[threadIdx.x] + shift; }""")
cuda.memcpy_htod(module.get_global("shift")[0], np.float32([1]))
twice = module.get_function("twice")
x, y = np.float32([1, 2, 3]), np.zeros(3, np.float32)
twice(cuda.Out(y), cuda.In(x), block=(3, 1, 1), grid=(1, 1))
z = gpuarray.to_gpu(y)
twice.prepare("PP").prepared_call((1, 1), (3, 1, 1), z.gpudata, z.gpudata)
ElementwiseKernel("float* z, float a", "z[i] *= a")(z, 2)
assert (z + 1).get().tolist() == [15, 23, 31] and gpuarray.sum(z).get() == 66
print("ok")
