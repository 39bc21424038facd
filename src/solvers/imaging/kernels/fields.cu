// A point's motion since the reference: that since the last rebase, after that up to it.
__device__ inline void whole_motion(ks_anchor anchor, ks_point point, float* p) {
  for (int i = 0; i < 6; i += 3) {
    p[i] = anchor.p[i] + point.p[i];
    for (int j = 1; j < 3; ++j)
      p[i + j] = anchor.p[i + j] + point.p[i + j] + point.p[i + 1] * anchor.p[j] + point.p[i + 2] * anchor.p[3 + j];
  }
}

// Replaces the gradients in `p` by those of planes through the converged points within `reach`, if they span one.
__device__ inline void fit_planes(float* p, int index, int rows, int columns, int reach, const ks_point* points,
                                  const ks_anchor* anchors) {
  float n = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0, sums[6] = {0, 0, 0, 0, 0, 0};
  for (int row = max(index / columns - reach, 0); row <= min(index / columns + reach, rows - 1); ++row) {
    for (int column = max(index % columns - reach, 0); column <= min(index % columns + reach, columns - 1); ++column) {
      const int other = row * columns + column;
      if (points[other].status != ks_converged) continue;
      const float dx = anchors[other].x - anchors[index].x, dy = anchors[other].y - anchors[index].y;
      n += 1, x += dx, y += dy, xx += dx * dx, xy += dx * dy, yy += dy * dy;
      for (int i = 0; i < 6; i += 3) {
        const float rise = anchors[other].p[i] + points[other].p[i] - p[i];
        sums[i] += rise, sums[i + 1] += rise * dx, sums[i + 2] += rise * dy;
      }
    }
  }
  xx -= x * x / n, xy -= x * y / n, yy -= y * y / n;
  const float determinant = xx * yy - xy * xy;
  if (!(determinant > 1e-4f * (xx + yy) * (xx + yy))) return;
  for (int i = 0; i < 6; i += 3) {
    const float by_x = sums[i + 1] - sums[i] * x / n, by_y = sums[i + 2] - sums[i] * y / n;
    p[i + 1] = (yy * by_x - xy * by_y) / determinant, p[i + 2] = (xx * by_y - xy * by_x) / determinant;
  }
}

// `planes` gets the members of imaging::Fields in their order, and `places` where each point is now.
__global__ void fields(float* __restrict__ planes, float2* __restrict__ places, unsigned char* __restrict__ status,
                       const ks_point* __restrict__ points, const ks_anchor* __restrict__ anchors, int rows,
                       int columns, int reach, int is_green) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  const ks_point point = points[index];
  const ks_anchor anchor = anchors[index];
  float p[6] = {NAN, NAN, NAN, NAN, NAN, NAN};
  if (point.status == ks_converged) {
    whole_motion(anchor, point, p);
    fit_planes(p, index, rows, columns, reach, points, anchors);
  }
  const float green = is_green ? 0.5f : 0;
  const float exx = p[1] + green * (p[1] * p[1] + p[4] * p[4]), eyy = p[5] + green * (p[2] * p[2] + p[5] * p[5]);
  const float exy = (p[2] + p[4]) / 2 + green * (p[1] * p[2] + p[4] * p[5]);
  const bool has_correlation = anchor.status == ks_converged && point.status != ks_masked;
  const float correlation = has_correlation ? point.correlation : NAN;
  const float values[12] = {anchor.x, anchor.y, p[0], p[3], p[1], p[2], p[4], p[5], exx, eyy, exy, correlation};
  for (int k = 0; k < 12; ++k) planes[(long long)k * rows * columns + index] = values[k];
  places[index] = make_float2(anchor.x + p[0], anchor.y + p[3]);
  status[index] = (unsigned char)point.status;
}

__global__ void rebase(ks_point* points, ks_anchor* anchors) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  float p[6];
  whole_motion(anchors[index], points[index], p);
  for (int k = 0; k < 6; ++k) anchors[index].p[k] = p[k], points[index].p[k] = 0;
  anchors[index].status = points[index].status;
}
