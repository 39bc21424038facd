// A Gaussian blur in tiles. Each block loads its tile, with a margin, into shared memory, and filters it along the rows
// and then along the columns. Edges are mirrored, and the filter ends at 4 sigma, as in scipy's gaussian_filter.
//
// Values: T, the type of a pixel; SIGMA, in pixels; TILE, the side of the square block.

// clang-format off
{% set radius = (4 * SIGMA + 0.5) | int %}
{% set total = namespace(weight=0) %}
{% macro bell(i) %}{{ 2.718281828459045 ** (-0.5 * (i / SIGMA) ** 2) }}{% endmacro %}
{% for i in range(-radius, radius + 1) %}{% set total.weight = total.weight + bell(i) | float %}{% endfor %}

typedef {{ T }} pixel;
#define TILE {{ TILE }}
#define RADIUS {{ radius }}
#define SPAN (TILE + 2 * RADIUS)

__device__ pixel filter(const pixel* first, int stride) {
  pixel sum = 0;
  {% for i in range(-radius, radius + 1) %}
  sum += (pixel){{ bell(i) | float / total.weight }} * first[{{ i + radius }} * stride];
  {% endfor %}
  return sum;
}
// clang-format on

__device__ int mirror(int i, int size) {
  while (i < 0 || i >= size) i = i < 0 ? -1 - i : 2 * size - 1 - i;
  return i;
}

__global__ void blur(pixel* out, const pixel* image, int width, int height) {
  __shared__ pixel tile[SPAN][SPAN];
  __shared__ pixel rows[SPAN][TILE];
  const int left = blockIdx.x * TILE, top = blockIdx.y * TILE;

  for (int y = threadIdx.y; y < SPAN; y += TILE) {
    const pixel* row = image + (size_t)mirror(top + y - RADIUS, height) * width;
    for (int x = threadIdx.x; x < SPAN; x += TILE) tile[y][x] = row[mirror(left + x - RADIUS, width)];
  }
  __syncthreads();

  for (int y = threadIdx.y; y < SPAN; y += TILE) rows[y][threadIdx.x] = filter(&tile[y][threadIdx.x], 1);
  __syncthreads();

  const int x = left + threadIdx.x, y = top + threadIdx.y;
  if (x < width && y < height) out[(size_t)y * width + x] = filter(&rows[threadIdx.y][threadIdx.x], TILE);
}
