"""Text as an array of bytes: a thread for each. Only ASCII letters change, so UTF-8 stays whole."""

import sys

import numpy as np

import kernsmith as ks

SOURCE = """
__global__ void upper(unsigned char* text) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (text[i] >= 'a' && text[i] <= 'z') text[i] -= 'a' - 'A';
}
"""

text = ks.asarray(np.frombuffer((" ".join(sys.argv[1:]) or "Hello, device!").encode(), np.uint8))
# With `threads` and no block, exactly that many run, so the kernel needs no guard.
ks.Program(SOURCE).kernel("upper")(text, threads=text.size)
print(np.asarray(text).tobytes().decode())
