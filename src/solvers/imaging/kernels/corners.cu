// Leaves in `firsts` the place, counted row by row, of each frame's first corner. The frames are one tall image.
__global__ void corners(int* firsts, const pixel_t* __restrict__ frames, int height, int width, pixel_t background,
                        long long first_row, int row_count) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, line = blockIdx.y * blockDim.y + threadIdx.y;
  if (x + 2 >= width || line >= row_count) return;
  const pixel_t* at = frames + ((first_row + line) * width + x);
  const pixel_t value = at[0];
  if (value == background || at[1] != value || at[2] != value || (x > 0 && at[-1] == value)) return;
  const int y = (int)((first_row + line) % height);
  if (y + 2 >= height || at[width] != value || at[2 * width] != value || (y > 0 && at[-width] == value)) return;
  atomicMin(firsts + (first_row + line) / height, y * width + x);
}
