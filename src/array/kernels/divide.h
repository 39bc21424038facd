// A division by a number for which the host has worked out a Divisor.
__device__ inline long long ks_divide(long long dividend, unsigned long long magic, int shift) {
  return (long long)(__umul64hi(magic, (unsigned long long)dividend << 1) >> shift);
}
