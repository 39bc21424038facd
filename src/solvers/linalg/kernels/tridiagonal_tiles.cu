// A line is cut into tiles, and a tile into KS_SEGMENTS segments of KS_RUN numbers, one for each thread. A thread runs
// each recurrence from 0, and then adds what its neighbors carry in. So the data is read once and written once.
//
// What enters a tile is found beforehand, from the numbers near the tiles' ends: `ends` has y at each tile's end, and
// `starts` x at its start, but for the part that comes from the y before it.
#define KS_TILE (KS_SEGMENTS * KS_RUN)

// The tables of a tile. The reaches are the products of the factors from the segment's ends.
enum { KS_SCALE, KS_FORWARD, KS_FORWARD_REACH, KS_BACKWARD, KS_BACKWARD_REACH, KS_CORRECTION, KS_TABLES };
#define KS_PLACE(which, segment, i) \
  ((((which) * KS_RUN + (i)) / KS_PACK * KS_SEGMENTS + (segment)) * KS_PACK + (i) % KS_PACK)
#define KS_TABLE(which, segment, i) table[KS_PLACE(which, segment, i)]

// Declares `name`, with this segment's part of a table.
#define KS_READ(name, which)                                                         \
  real name[KS_RUN];                                                                 \
  _Pragma("unroll") for (int i = 0; i < KS_RUN; i += KS_PACK) {                      \
    const ks_pack_t pack = *(const ks_pack_t*)(table + KS_PLACE(which, segment, i)); \
    KS_SPREAD(name + i, pack);                                                       \
  }

// For each tile: how much of y passes through it, how much of x, and how much of the y before it is in its first x.
enum { KS_PASSES_Y, KS_PASSES_X, KS_TURNS_BACK, KS_LINKS };

__device__ inline long long ks_line_start(long long line, int n, long long inner) {
  return inner == 1 ? line * n : line < inner ? line : line / inner * n * inner + line % inner;
}

// Beyond `reach` segments, nothing is left of a carry.
__global__ void __launch_bounds__(128, 3)
    ks_tile_ends(real* ends, real* starts, const real* from, const real* tables, const int* kinds, long long lines,
                 int n, long long inner, int reach) {
  const int tiles = (n + KS_TILE - 1) / KS_TILE;
  if (KS_THREAD_INDEX >= 2 * lines * tiles) return;
  const bool is_start = KS_THREAD_INDEX >= lines * tiles;
  const long long index = KS_THREAD_INDEX - (is_start ? lines * tiles : 0);
  const int tile = (int)(index / lines), length = min(n - tile * KS_TILE, KS_TILE);
  const real* table = tables + (long long)kinds[tile] * (KS_TABLES * KS_TILE);
  const real* data = from + ks_line_start(index % lines, n, inner) + tile * inner * KS_TILE;
  const int first = is_start ? 0 : max(length / KS_RUN - reach, 0);
  real y = 0, x = 0, part = 1;
  for (int segment = first; segment * KS_RUN < length && (!is_start || segment < reach); ++segment) {
    const int room = length - segment * KS_RUN;
    real values[KS_RUN];
#pragma unroll
    for (int i = 0; i < KS_RUN; ++i) values[i] = data[(segment * KS_RUN + min(i, room - 1)) * inner];
    KS_READ(scale, KS_SCALE);
    KS_READ(forward, KS_FORWARD);
    KS_READ(backward, KS_BACKWARD);
#pragma unroll
    for (int i = 0; i < KS_RUN; ++i) {
      y = scale[i] * values[i] + (i < room ? forward[i] : 1) * y;
      x += part * y;
      part *= backward[i];
    }
  }
  if (is_start) {
    starts[index] = x;
  } else {
    ends[index] = y;
  }
}

// For matrices whose carries pass through whole tiles.
__global__ void ks_link_tiles(real* __restrict__ ends, real* __restrict__ starts, const real* __restrict__ links,
                              long long lines, int tiles) {
  ends += KS_THREAD_INDEX, starts += KS_THREAD_INDEX;
  real y = 0, x = 0, own[16], before[16];
  // The reads of 16 tiles are under way together.
  for (int done = 0; done < tiles; done += 16) {
#pragma unroll
    for (int k = 0; k < 16; ++k) own[k] = ends[min(done + k, tiles - 1) * lines];
#pragma unroll
    for (int k = 0; k < 16; ++k) {
      y = own[k] + links[min(done + k, tiles - 1) * KS_LINKS + KS_PASSES_Y] * y;
      if (done + k < tiles) ends[(done + k) * lines] = y;
    }
  }
  for (int last = tiles - 1; last >= 0; last -= 16) {
#pragma unroll
    for (int k = 0; k < 16; ++k)
      own[k] = starts[max(last - k, 0) * lines], before[k] = ends[max(last - k - 1, 0) * lines];
#pragma unroll
    for (int k = 0; k < 16; ++k) {
      const real* link = links + max(last - k, 0) * KS_LINKS;
      x = own[k] + link[KS_PASSES_X] * x;
      if (last >= k) starts[(last - k) * lines] = x;
      x += link[KS_TURNS_BACK] * before[k];
    }
  }
}

// A block has one tile of KS_LINES lines. Lines that are contiguous, as KS_ALONG says, pass through shared memory.
#define KS_THREADS (KS_LINES * KS_SEGMENTS)
#define KS_STAGED(line, i) staged[(line) * KS_PITCH + (i) + (i) / KS_RUN * KS_SKEW]

__global__ void __launch_bounds__(KS_THREADS, KS_BLOCKS)
    ks_sweep_tiles(real* to, const real* from, const real* __restrict__ tables, const int* __restrict__ kinds,
                   const real* __restrict__ links, const real* __restrict__ ends, const real* __restrict__ starts,
                   long long lines, int n, long long inner, int reach, real last_weight) {
  __shared__ real lasts[KS_SEGMENTS][KS_LINES], firsts[KS_SEGMENTS][KS_LINES];
  const unsigned bundles = (unsigned)((lines + KS_LINES - 1) / KS_LINES);
  const int tile = blockIdx.x / bundles, tiles = (n + KS_TILE - 1) / KS_TILE, length = min(n - tile * KS_TILE, KS_TILE);
  const int slot = threadIdx.x % KS_LINES, segment = threadIdx.x / KS_LINES;
  const long long first_line = (long long)(blockIdx.x % bundles) * KS_LINES, line = min(first_line + slot, lines - 1);
  const real* table = tables + (long long)kinds[tile] * (KS_TABLES * KS_TILE);
  real values[KS_RUN], from_above = 0, from_below = 0;
  if (tile > 0 && segment <= reach) from_above = ends[(tile - 1) * lines + line];
  if (tile + 1 < tiles && KS_SEGMENTS - 1 - segment <= reach) {
    from_below =
        starts[(tile + 1) * lines + line] + links[(tile + 1) * KS_LINKS + KS_TURNS_BACK] * ends[tile * lines + line];
  }
#if KS_PERIODIC
  const real corners = starts[line] + last_weight * ends[(tiles - 1) * lines + line];
#endif
#if KS_ALONG
  __shared__ real staged[KS_LINES * KS_PITCH];
  const long long start = first_line * n + tile * KS_TILE;
  const int rows = (int)min(lines - first_line, (long long)KS_LINES);
#define KS_EACH_STAGED                                                                                  \
  _Pragma("unroll") for (int k = 0, row = threadIdx.x / KS_TILE, i = threadIdx.x % KS_TILE; k < KS_RUN; \
                         ++k, row = (threadIdx.x + k * KS_THREADS) / KS_TILE,                           \
                         i = (threadIdx.x + k * KS_THREADS) % KS_TILE)
  KS_EACH_STAGED values[k] = row < rows && i < length ? from[start + (long long)row * n + i] : 0;
  KS_EACH_STAGED KS_STAGED(row, i) = values[k];
  __syncthreads();
#pragma unroll
  for (int i = 0; i < KS_RUN; ++i) values[i] = KS_STAGED(slot, segment * KS_RUN + i);
#else
  const long long start = ks_line_start(line, n, inner) + (tile * KS_TILE + segment * KS_RUN) * inner;
  const int room = first_line + slot < lines ? length - segment * KS_RUN : 0;
#pragma unroll
  for (int i = 0; i < KS_RUN; ++i) values[i] = i < room ? from[start + i * inner] : 0;
#endif

  real carry = 0;
  KS_READ(scale, KS_SCALE);
  KS_READ(forward, KS_FORWARD);
#pragma unroll
  for (int i = 0; i < KS_RUN; ++i) values[i] = carry = scale[i] * values[i] + forward[i] * carry;
  lasts[segment][slot] = carry;
  carry = from_above;
  __syncthreads();
  for (int other = max(segment - reach, 0); other < segment; ++other)
    carry = lasts[other][slot] + KS_TABLE(KS_FORWARD_REACH, other, KS_RUN - 1) * carry;

  real x = 0;
  KS_READ(forward_reach, KS_FORWARD_REACH);
  KS_READ(backward, KS_BACKWARD);
#pragma unroll
  for (int i = KS_RUN - 1; i >= 0; --i) values[i] = x = values[i] + forward_reach[i] * carry + backward[i] * x;
  firsts[segment][slot] = x;
  carry = from_below;
  __syncthreads();
  for (int other = min(segment + reach, KS_SEGMENTS - 1); other > segment; --other)
    carry = firsts[other][slot] + KS_TABLE(KS_BACKWARD_REACH, other, 0) * carry;
  KS_READ(backward_reach, KS_BACKWARD_REACH);
#pragma unroll
  for (int i = 0; i < KS_RUN; ++i) values[i] += backward_reach[i] * carry;
#if KS_PERIODIC
  KS_READ(correction, KS_CORRECTION);
#pragma unroll
  for (int i = 0; i < KS_RUN; ++i) values[i] -= correction[i] * corners;
#endif

#if KS_ALONG
#pragma unroll
  for (int i = 0; i < KS_RUN; ++i) KS_STAGED(slot, segment * KS_RUN + i) = values[i];
  __syncthreads();
  KS_EACH_STAGED {
    if (row < rows && i < length) to[start + (long long)row * n + i] = KS_STAGED(row, i);
  }
#else
#pragma unroll
  for (int i = 0; i < KS_RUN; ++i) {
    if (i < room) to[start + i * inner] = values[i];
  }
#endif
}
