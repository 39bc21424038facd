// The direction of the gradient as a complex number, for the reference and for the frame as seen through an affine
// motion. Their cross-correlation finds a shift of any size, whatever the lighting. The rest of each plane is zero.
typedef struct {
  float p[6];
} Affine;

__device__ inline float2 direction(float along_x, float along_y, float weight) {
  const float size = hypotf(along_x, along_y);
  return size > 0 ? make_float2(weight * along_x / size, weight * along_y / size) : make_float2(0, 0);
}

__global__ void directions(float2* __restrict__ planes, int pitch, int plane, const float4* __restrict__ reference,
                           const float* __restrict__ frame, ks_level level, Affine motion, int first_row) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = first_row + blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= level.width || y >= level.height) return;
  const float4 known = reference[level.offset + y * level.width + x];
  planes[y * pitch + x] = direction(known.y, known.z, known.w);
  float around[4], weight = 1;
  for (int k = 0; k < 4; ++k) {
    const int column = x + (k == 0) - (k == 1), row = y + (k == 2) - (k == 3);
    const float u = motion.p[0] + motion.p[1] * (float)column + motion.p[2] * (float)row;
    const float v = motion.p[3] + motion.p[4] * (float)column + motion.p[5] * (float)row;
    weight *= ks_sample(1, frame + level.offset, level.width, level.height, column, row, u, v, &around[k]);
  }
  planes[plane + y * pitch + x] = direction(around[0] - around[1], around[2] - around[3], weight);
}
