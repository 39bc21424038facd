// A block takes one tile of q, for one of the `parts` of one set of parameters. Each q has a team of 2^spread threads
// there, so that its directions and its mesh are cut into `parts << spread` slices. The last tile of each part adds up
// the totals in place of any q. On a CPU a block is one thread.
#define KS_POINTS (KS_AVERAGES ? 1 : KS_LANES)
#define KS_SUMS (KS_POINTS > 2 ? 2 * KS_POINTS : 4)

__global__ void ks_scatter(long long first, int count, int tiles, int parts, int spread, int with_amplitude,
                           real cutoff, const real* q, const int* sets, const real* all_numbers, const real* nodes,
                           real* results) {
  // High q comes first, since it takes longest.
  const long long block = first + blockIdx.x, row = block / (tiles + 1);
  const int tile = tiles - (int)(block - row * (tiles + 1)), part = (int)(row % parts);
  const int* set = sets + row / parts * KS_SET_SIZE;
  const real* numbers = all_numbers + set[ks_numbers_at];
  real* out = results + row * (ks_totals + (with_amplitude + 1LL) * count);

#if KS_BLOCK > 1
  // The threads of a warp should take the same steps: those of one q in an average, and of one slice otherwise.
  const int team = tile == tiles ? KS_BLOCK : 1 << spread, columns = KS_BLOCK / team;
  const int member = KS_AVERAGES ? threadIdx.x & (team - 1) : threadIdx.x / columns;
  const int column = KS_AVERAGES ? threadIdx.x / team : threadIdx.x & (columns - 1);
#else
  const int team = 1, columns = 1, member = 0, column = 0;
#endif
  const int start = (tile * columns + column) * KS_POINTS, slice = part * team + member, slices = parts * team;

  real sums[KS_SUMS];
#pragma unroll
  for (int k = 0; k < KS_SUMS; ++k) sums[k] = 0.0;
  if (tile == tiles) {
    ks_add_totals(sums, set, numbers, cutoff, slice, slices);
  } else if (start < count) {
#if KS_AVERAGES
    ks_add_average(sums + 1, sums, q[start], set, numbers, nodes, cutoff, slice, slices);
#else
    real qx[KS_LANES], qy[KS_LANES];
    KS_EACH_LANE {
      const int index = min(start + lane, count - 1);
      qx[lane] = q[index];
      qy[lane] = KS_TWO_D ? q[count + index] : 0.0;
    }
    ks_add_points(sums + KS_POINTS, sums, qx, qy, set, numbers, cutoff, slice, slices);
#endif
  }

#if KS_BLOCK > 1
  __shared__ real folded[KS_SUMS][KS_BLOCK];
  for (int reach = team / 2; reach > 0; reach /= 2) {
    if (member >= reach && member < 2 * reach) {
#pragma unroll
      for (int k = 0; k < KS_SUMS; ++k) folded[k][threadIdx.x] = sums[k];
    }
    __syncthreads();
    if (member < reach) {
#pragma unroll
      for (int k = 0; k < KS_SUMS; ++k) sums[k] += folded[k][threadIdx.x + reach * (KS_AVERAGES ? 1 : columns)];
    }
  }
#endif
  if (member == 0 && tile == tiles) {
#pragma unroll
    for (int k = 0; k < ks_totals; ++k) out[k] = sums[k];
  } else if (member == 0) {
#pragma unroll
    for (int k = 0; k < KS_POINTS; ++k) {
      if (start + k < count) out[ks_totals + start + k] = sums[k];
      if (start + k < count && with_amplitude) out[ks_totals + count + start + k] = sums[KS_POINTS + k];
    }
  }
}
