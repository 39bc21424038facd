// Matches one subset on one level, by inverse composition. A team shares its pixels, and every thread of it works out
// the same step. The model's terms are 1, f, fx, fy and, for an affine motion, fx X, fx Y, fy X and fy Y, where X and Y
// run from -1 to 1 across the subset. `terms` is a constant wherever these are used, so the loops unroll.
#define KS_MOST_TERMS 8
#define KS_LOWER(i, j) ((i) * ((i) + 1) / 2 + (j))

// After a rebase, a pixel has the weight of the place that it came from: `back` takes its offset from the point there.
// `width` is 0 if the reference's own weights hold.
typedef struct {
  int width, height;
  float x, y, back[4];
} Origin;

__device__ inline Origin origin_of(ks_anchor anchor, ks_level full, int level, bool is_used) {
  const float* p = anchor.p;
  const float size = (float)(1 << level) / ((1 + p[1]) * (1 + p[5]) - p[2] * p[4]);
  const Origin origin = {is_used ? full.width : 0,
                         full.height,
                         anchor.x,
                         anchor.y,
                         {size * (1 + p[5]), -size * p[2], -size * p[4], size * (1 + p[1])}};
  return origin;
}

__device__ __forceinline__ float weight_at(Origin origin, const float* __restrict__ mask, float dx, float dy) {
  const float x = rintf(origin.x + origin.back[0] * dx + origin.back[1] * dy);
  const float y = rintf(origin.y + origin.back[2] * dx + origin.back[3] * dy);
  return x >= 0 && y >= 0 && x < (float)origin.width && y < (float)origin.height ? mask[(int)y * origin.width + (int)x]
                                                                                 : 0;
}

// The subset's pixels that are in the image, and its point.
typedef struct {
  int offset, width, height, left, top, columns, count;
  float x, y, scale, mean;
  Origin origin;
} Window;

__device__ inline Window window_at(ks_level level, float x, float y, int radius, Origin origin) {
  const int column = (int)rintf(fminf(fmaxf(x, -1e6f), 1e9f)), row = (int)rintf(fminf(fmaxf(y, -1e6f), 1e9f));
  const int left = max(column - radius, 0), top = max(row - radius, 0);
  const int columns = max(min(column + radius + 1, level.width) - left, 0);
  const int rows = max(min(row + radius + 1, level.height) - top, 0);
  const Window window = {level.offset,      level.width, level.height, left, top, max(columns, 1), columns * rows, x, y,
                         1 / (float)radius, 0,           origin};
  return window;
}

typedef struct {
  float terms[KS_MOST_TERMS];
  float weight, u, v;
  int x, y;
} Pixel;

__device__ __forceinline__ Pixel pixel_at(Window window, int index, const float4* __restrict__ reference,
                                          const float* __restrict__ mask, const float* p) {
  const int row = (int)(((float)index + 0.5f) * (1 / (float)window.columns));
  const int x = window.left + index - row * window.columns, y = window.top + row;
  const float4 known = reference[window.offset + y * window.width + x];
  const float dx = (float)x - window.x, dy = (float)y - window.y, across = dx * window.scale, down = dy * window.scale;
  const Pixel pixel = {
      {1, known.x - window.mean, known.y, known.z, known.y * across, known.y * down, known.z * across, known.z * down},
      window.origin.width > 0 ? known.w * weight_at(window.origin, mask, dx, dy) : known.w,
      p[0] + p[1] * dx + p[2] * dy,
      p[3] + p[4] * dx + p[5] * dy,
      x,
      y};
  return pixel;
}

// Cholesky's factor in place, with reciprocals on the diagonal. False if a term adds nothing to those before it.
__device__ __forceinline__ bool factor(int terms, float* matrix, float mean) {
  const float contrast = matrix[KS_LOWER(1, 1)], slopes = matrix[KS_LOWER(2, 2)] + matrix[KS_LOWER(3, 3)];
  bool is_definite = contrast > 1e-11f * mean * mean * matrix[0];
#pragma unroll
  for (int i = 0; i < terms; ++i) {
#pragma unroll
    for (int j = 0; j <= i; ++j) {
      float sum = matrix[KS_LOWER(i, j)];
#pragma unroll
      for (int k = 0; k < j; ++k) sum -= matrix[KS_LOWER(i, k)] * matrix[KS_LOWER(j, k)];
      if (j == i && i >= 2) is_definite = is_definite && sum > 1e-5f * slopes;
      matrix[KS_LOWER(i, j)] = j < i ? sum * matrix[KS_LOWER(j, j)] : rsqrtf(sum);
    }
  }
  return is_definite;
}

__device__ __forceinline__ void substitute(int terms, const float* matrix, float* values) {
#pragma unroll
  for (int i = 0; i < terms; ++i) {
#pragma unroll
    for (int j = 0; j < i; ++j) values[i] -= matrix[KS_LOWER(i, j)] * values[j];
    values[i] *= matrix[KS_LOWER(i, i)];
  }
#pragma unroll
  for (int i = terms - 1; i >= 0; --i) {
#pragma unroll
    for (int j = i + 1; j < terms; ++j) values[i] -= matrix[KS_LOWER(j, i)] * values[j];
    values[i] *= matrix[KS_LOWER(i, i)];
  }
}

// Whether this deformation stretches by 1/4 to 4 in every direction. A subset that shrinks to a point fits anything.
__device__ __forceinline__ bool is_plausible(float ux, float uy, float vx, float vy) {
  const float turning = hypotf(ux + vy, vx - uy) / 2, shearing = hypotf(ux - vy, vx + uy) / 2;
  return turning - shearing > 0.25f && turning + shearing < 4;
}

// What a match found. The subset's texture is weakest along (weak_x, weak_y), where the squares of its slope sum to
// `weakness` times those of what the frame differs by.
typedef struct {
  int status;
  float correlation, weak_x, weak_y, weakness;
} Match;

// Improves `p`, which is in pixels of this level. The pixels in the mask must weigh `least` together.
__device__ __forceinline__ Match match_subset(int order, int terms, float* p, Window window,
                                              const float4* __restrict__ reference, const float* __restrict__ mask,
                                              const float* __restrict__ frame, float least, float tolerance,
                                              int most_steps, float* scratch) {
  Match match = {ks_not_converged, 0, 0, 0, INFINITY};
  float totals[2] = {0, 0};
  for (int i = KS_LANE; i < window.count; i += KS_TEAM) {
    const Pixel pixel = pixel_at(window, i, reference, mask, p);
    totals[0] += pixel.weight > 0 ? 1 : 0, totals[1] += pixel.weight > 0 ? pixel.terms[1] : 0;
  }
  ks_team_sums(totals, 2, scratch);
  window.mean = totals[1] / totals[0];

  // After the normal matrix comes the weight that the subset has in the reference.
  const int entries = KS_LOWER(terms, 0);
  float matrix[KS_LOWER(KS_MOST_TERMS, 0) + 1];
#pragma unroll
  for (int k = 0; k <= entries; ++k) matrix[k] = 0;
  for (int i = KS_LANE; i < window.count; i += KS_TEAM) {
    const Pixel pixel = pixel_at(window, i, reference, mask, p);
    const float weight = pixel.weight * ks_room(order, window.width, window.height, pixel.x, pixel.y, pixel.u, pixel.v);
    matrix[entries] += pixel.weight;
#pragma unroll
    for (int j = 0; j < terms; ++j) {
#pragma unroll
      for (int k = 0; k <= j; ++k) matrix[KS_LOWER(j, k)] += weight * pixel.terms[j] * pixel.terms[k];
    }
  }
  ks_team_sums(matrix, entries + 1, scratch);
  const float xx = matrix[KS_LOWER(2, 2)], xy = matrix[KS_LOWER(3, 2)], yy = matrix[KS_LOWER(3, 3)];
  const float full = matrix[entries], contrast = matrix[KS_LOWER(1, 1)];
  if (!(totals[0] >= least)) {
    match.status = ks_masked;
  } else if (!(matrix[0] >= 0.6f * full)) {
    match.status = ks_outside;
  } else if (!factor(terms, matrix, window.mean)) {
    match.status = ks_no_texture;
  }

  float bias = 0, gain = 0;
  for (int round = 0; round < most_steps && match.status == ks_not_converged; ++round) {
    float sums[KS_SUM_R + KS_MOST_TERMS];
#pragma unroll
    for (int k = 0; k < KS_SUM_R + terms; ++k) sums[k] = 0;
    for (int i = KS_LANE; i < window.count; i += KS_TEAM) {
      const Pixel pixel = pixel_at(window, i, reference, mask, p);
      float value;
      const float weight = pixel.weight * ks_sample(order, frame + window.offset, window.width, window.height, pixel.x,
                                                    pixel.y, pixel.u, pixel.v, &value);
      const float r = value - bias - gain * pixel.terms[1];
      ks_add_levels(sums, weight, pixel.terms[1], r);
#pragma unroll
      for (int k = 2; k < terms; ++k) sums[KS_SUM_R + k] += weight * r * pixel.terms[k];
    }
    ks_team_sums(sums, KS_SUM_R + terms, scratch);
    match.correlation = ks_correlation(sums, gain);
    float* solution = sums + KS_SUM_R;
    substitute(terms, matrix, solution);
    bias += solution[0], gain += solution[1];
    float change[6] = {solution[2], 0, 0, solution[3], 0, 0};
    if (terms > 4) change[1] = solution[4], change[2] = solution[5], change[4] = solution[6], change[5] = solution[7];
    const float longest = fmaxf(fabsf(change[0]) + fabsf(change[1]) + fabsf(change[2]),
                                fabsf(change[3]) + fabsf(change[4]) + fabsf(change[5])) /
                          fabsf(gain);
    const float part = -fminf(KS_LONGEST_STEP / longest, 1) / fabsf(gain);
    const float ux = 1 + p[1], uy = p[2], vx = p[4], vy = 1 + p[5];
#pragma unroll
    for (int j = 0; j < 3; ++j) {
      const float unit = j == 0 ? part : part * window.scale;
      p[j] += unit * (ux * change[j] + uy * change[3 + j]), p[3 + j] += unit * (vx * change[j] + vy * change[3 + j]);
    }
    if (!(sums[KS_SUM_1] >= 0.6f * full)) {
      match.status = ks_outside;
    } else if (!(is_plausible(ux, uy, vx, vy) && fabsf(p[0] + p[3]) < INFINITY)) {
      break;
    } else if (longest < tolerance) {
      match.status = ks_converged;
    }
  }
  const float angle = atan2f(2 * xy, xx - yy) / 2, weakest = (xx + yy) / 2 - hypotf((xx - yy) / 2, xy);
  match.weak_x = -sinf(angle), match.weak_y = cosf(angle);
  match.weakness = weakest / (contrast * (1 - match.correlation * match.correlation));
  return match;
}

// Along a plain edge, noise alone makes a slope, and a subset settles anywhere with a high correlation. Slopes that
// come from texture are in the frame too, so their correlation stands out from what chance gives.
__device__ inline bool shares_weak_slopes(Match match, const float* p, Window window,
                                          const float4* __restrict__ reference, const float* __restrict__ mask,
                                          const float* __restrict__ frame, float* scratch) {
  const float du = (1 + p[1]) * match.weak_x + p[2] * match.weak_y;
  const float dv = p[4] * match.weak_x + (1 + p[5]) * match.weak_y;
  float sums[4] = {0, 0, 0, 0};
  for (int i = KS_LANE; i < window.count; i += KS_TEAM) {
    const Pixel pixel = pixel_at(window, i, reference, mask, p);
    float weight = pixel.weight, theirs = 0;
    for (int side = -1; side <= 1; side += 2) {
      float value;
      weight *= ks_sample(1, frame + window.offset, window.width, window.height, pixel.x, pixel.y,
                          pixel.u + (float)side * du, pixel.v + (float)side * dv, &value);
      theirs += (float)side * value;
    }
    const float ours = pixel.terms[2] * match.weak_x + pixel.terms[3] * match.weak_y;
    sums[0] += weight, sums[1] += weight * ours * ours, sums[2] += weight * theirs * theirs;
    sums[3] += weight * ours * theirs;
  }
  ks_team_sums(sums, 4, scratch);
  return sums[3] > fminf(6 * rsqrtf(sums[0]), 0.7f) * sqrtf(sums[1]) * sqrtf(sums[2]);
}
