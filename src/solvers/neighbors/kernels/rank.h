// The place of values[own] among 256, with ties in their order.
inline int ks_place_among(const real* values, int own) {
  const real value = values[own];
  int rank = 0;
#pragma unroll 16
  for (int other = 0; other < 256; ++other)
    rank += (values[other] < value) | ((values[other] == value) & (other < own));
  return rank;
}
