// The product of reflections I - v v', whose v are the rows of V, is I - V' T V. T is the inverse of the upper triangle
// of V V' with ones on its diagonal. A thread finds one of its columns.
__global__ void ks_block_factors(real* factors, const real* __restrict__ products, int size) {
  const long long block = KS_THREAD_INDEX / size;
  const int column = (int)(KS_THREAD_INDEX % size);
  factors += block * size * size + column, products += block * size * size;
  for (int i = size - 1; i >= 0; --i) {
    real entry = i == column;
#pragma unroll 8
    for (int j = i + 1; j <= column; ++j) entry -= products[i * size + j] * factors[j * size];
    factors[i * size] = entry;
  }
}
