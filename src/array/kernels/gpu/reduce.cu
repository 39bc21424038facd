// Folds `lines` lines of `length` elements, each in `parts` parts of `span`. A block takes one part of several lines,
// with 2^spread threads for each. With one part the results are stored, and otherwise the totals go to `to`, which a
// later launch that is `merging` reads as `from`.
__device__ inline long long ks_slot(long long line, long long lines, long long part, long long parts) {
  return KS_ACROSS ? part * lines + line : line * parts + part;
}

__global__ void ks_reduce(long long first, long long lines, long long length, long long span, long long parts,
                          int spread, int merging, const void* from, void* to, long long count, KS_PARAMETERS) {
  __shared__ ks_total totals[KS_BLOCK];
  const int lanes = 1 << spread, side = KS_BLOCK >> spread;
  const long long block = first + blockIdx.x, bands = (lines + side - 1) / side;
  const long long part = KS_ACROSS ? block / bands : block % parts, band = KS_ACROSS ? block % bands : block / parts;
  const int lane = KS_ACROSS ? threadIdx.x / side : threadIdx.x & (lanes - 1);
  const long long line = band * side + (KS_ACROSS ? threadIdx.x & (side - 1) : threadIdx.x >> spread);
  const ks_place start = KS_ALONG(0, ks_origin(), line);
  long long index = part * span + lane;
  int left = line < lines ? ks_at_most(length - index, (int)span - lane) : 0;

  ks_total total = ks_neutral();
  if (merging) {
#pragma unroll 8
    for (int k = 0; k < left; k += lanes)
      total = ks_combine(total, ((const ks_total*)from)[ks_slot(line, lines, index + k, length)]);
  } else {
    // Loads under a condition would be issued one by one, so whole batches have a loop of their own.
    for (; left > (KS_ITEMS - 1) * lanes; left -= KS_ITEMS * lanes, index += KS_ITEMS * lanes) {
      ks_loaded loaded[KS_ITEMS];
#pragma unroll
      for (int k = 0; k < KS_ITEMS; ++k) loaded[k] = KS_LOAD(KS_ALONG(1, start, index + k * lanes));
      ks_total some = ks_lift(KS_COMPUTE(loaded[0]), index);
#pragma unroll
      for (int k = 1; k < KS_ITEMS; ++k) some = ks_combine(some, ks_lift(KS_COMPUTE(loaded[k]), index + k * lanes));
      total = ks_combine(total, some);
    }
#pragma unroll 1
    for (; left > 0; left -= lanes, index += lanes)
      total = ks_combine(total, ks_lift(KS_VALUE(KS_ALONG(1, start, index)), index));
  }

  totals[threadIdx.x] = total;
  for (int reach = lanes / 2; reach > 0; reach /= 2) {
    __syncthreads();
    if (lane < reach)
      totals[threadIdx.x] = ks_combine(totals[threadIdx.x], totals[threadIdx.x + reach * (KS_ACROSS ? side : 1)]);
  }
  if (lane == 0 && line < lines) {
    if (parts == 1) KS_STORE(start, ks_finish(totals[threadIdx.x], count));
    if (parts > 1) ((ks_total*)to)[ks_slot(line, lines, part, parts)] = totals[threadIdx.x];
  }
}
