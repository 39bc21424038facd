// An expression whose arrays are best read along group 1, of extent `height`, and whose target is best written along
// group 2, of extent `width`. Group 0 counts the planes. A block turns a square tile in shared memory.
//
// Writing part of a memory sector is slow. So each row of a tile starts up to `slack` columns early, where its sector
// does; `slack` is 0 or one less than a power of two, and the target starts `skew` elements into a sector.
#define KS_SIDE KS_ITEMS
#define KS_LINES (KS_BLOCK / KS_SIDE)
#define KS_MARGIN 8

__global__ void ks_transpose(long long first, long long height, long long width, int slack, int skew, KS_PARAMETERS) {
  __shared__ ks_value tile[KS_MARGIN + KS_SIDE][KS_SIDE + 1];
  const long long across = (width + slack + KS_SIDE - 1) / KS_SIDE, down = (height + KS_SIDE - 1) / KS_SIDE;
  const long long band = (first + blockIdx.x) / across, plane = band / down;
  const long long top = (band - plane * down) * KS_SIDE, left = (first + blockIdx.x - band * across) * KS_SIDE;
  const int rows = ks_at_most(height - top, KS_SIDE), begin = left > 0 ? -slack : 0,
            end = ks_at_most(width - left, KS_SIDE);
  const ks_place corner = KS_ALONG(2, KS_ALONG(1, KS_ALONG(0, ks_origin(), plane), top), left);
  const int lane = threadIdx.x % KS_SIDE, line = threadIdx.x / KS_SIDE;

  const ks_place from = KS_ALONG(2, KS_ALONG(1, corner, lane), line);
  ks_loaded loaded[(KS_MARGIN + KS_SIDE) / KS_LINES];
#pragma unroll
  for (int k = -KS_MARGIN; k < KS_SIDE; k += KS_LINES) {
    if (lane < rows && line + k >= begin && line + k < end)
      loaded[(KS_MARGIN + k) / KS_LINES] = KS_LOAD(KS_ALONG(2, from, k));
  }
#pragma unroll
  for (int k = -KS_MARGIN; k < KS_SIDE; k += KS_LINES) {
    if (lane < rows && line + k >= begin && line + k < end)
      tile[KS_MARGIN + line + k][lane] = KS_COMPUTE(loaded[(KS_MARGIN + k) / KS_LINES]);
  }
  __syncthreads();
#pragma unroll
  for (int k = 0; k < KS_SIDE; k += KS_LINES) {
    const ks_place row = KS_ALONG(1, corner, line + k);
    const int column = lane - (((int)KS_IN_TARGET(row) + skew) & slack);
    if (line + k < rows && column >= begin && column < end)
      KS_STORE(KS_ALONG(2, row, column), tile[KS_MARGIN + column][line + k]);
  }
}

// For planes that would leave most of a tile empty. Their short side stays in the caches.
__global__ void ks_transpose_thin(long long first, long long planes, long long height, long long width, KS_PARAMETERS) {
  const long long index = (first + blockIdx.x) * KS_BLOCK + threadIdx.x, row = index / width, plane = row / height;
  if (plane >= planes) return;
  const ks_place place =
      KS_ALONG(2, KS_ALONG(1, KS_ALONG(0, ks_origin(), plane), row - plane * height), index - row * width);
  KS_STORE(place, KS_VALUE(place));
}
