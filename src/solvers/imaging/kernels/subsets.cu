// One attempt at each point that needs it. It reads `before` and writes `after`, since neighbors look at each other.

// The neighbor to start from, or -1: the best that has just changed, if this point has failed, or is worse and lies
// elsewhere than that neighbor says.
__device__ inline int best_neighbor(int index, int count, int columns, const ks_point* before, const ks_anchor* anchors,
                                    float* p) {
  const ks_point own = before[index];
  const ks_anchor here = anchors[index];
  float best = own.status == ks_converged ? own.correlation + 1e-3f : -2;
  int chosen = -1;
  for (int side = 0; side < 4; ++side) {
    const int other = index + (side == 0 ? -1 : side == 1 ? 1 : side == 2 ? -columns : columns);
    if (other < 0 || other >= count || (side < 2 && other / columns != index / columns)) continue;
    const ks_point theirs = before[other];
    if (!theirs.is_fresh || theirs.correlation <= best) continue;
    const ks_anchor there = anchors[other];
    const float dx = here.x - there.x + here.p[0] - there.p[0], dy = here.y - there.y + here.p[3] - there.p[3];
    const float u = theirs.p[0] + theirs.p[1] * dx + theirs.p[2] * dy;
    const float v = theirs.p[3] + theirs.p[4] * dx + theirs.p[5] * dy;
    if (own.status == ks_converged && fabsf(u - own.p[0]) + fabsf(v - own.p[3]) < 1) continue;
    for (int k = 0; k < 6; ++k) p[k] = k == 0 ? u : k == 3 ? v : theirs.p[k];
    best = theirs.correlation, chosen = other;
  }
  return chosen;
}

// `tally` counts the points that have changed, that have converged, and that could.
__global__ void __launch_bounds__(KS_TEAM)
    subsets(ks_point* __restrict__ after, int* tally, const ks_point* __restrict__ before,
            const ks_anchor* __restrict__ anchors, const float4* __restrict__ reference,
            const float* __restrict__ frame, const float* __restrict__ mask, int uses_mask,
            const ks_level* __restrict__ levels, int level_count, int radius, int count, int columns, int start,
            float shift_x, float shift_y, float tolerance, int most_steps, float min_correlation, int first) {
  KS_TEAM_MEMORY float scratch[KS_TEAM_SCRATCH(1)];
  const int index = first + KS_TEAM_INDEX;
  const ks_anchor anchor = anchors[index];
  ks_point point = before[index];
  float p[6];
  for (int k = 0; k < 6; ++k) p[k] = start != ks_from_shift ? point.p[k] : k == 0 ? shift_x : k == 3 ? shift_y : 0;
  if (start == ks_from_last) point.status = anchor.status == ks_converged ? ks_not_converged : anchor.status;
  const bool is_live = anchor.status == ks_converged && point.status != ks_masked;
  const bool tries =
      is_live && (start == ks_from_neighbor ? best_neighbor(index, count, columns, before, anchors, p) >= 0
                                            : point.status != ks_converged);
  const float x = anchor.x + anchor.p[0], y = anchor.y + anchor.p[3];
  const int coarsest = tries && (start == ks_from_last || start == ks_from_shift) ? level_count - 1 : 0;
  // A point of a grid needs less, since it has its neighbors to fall back on.
  const int coarse_radius = KS_IS_AFFINE ? max(radius / 2, 7) : max(radius, 5);
  for (int level = coarsest; level > 0; --level) {
    const float size = (float)(1 << level);
    float scaled[6] = {p[0] / size, p[1], p[2], p[3] / size, p[4], p[5]};
    const Window window =
        window_at(levels[level], x / size, y / size, coarse_radius, origin_of(anchor, levels[0], level, uses_mask));
    const Match match =
        match_subset(1, 4, scaled, window, reference, mask, frame, 25, KS_COARSE_TOLERANCE, KS_COARSE_STEPS, scratch);
    if (match.status <= ks_not_converged && match.correlation > 0.3f && isfinite(scaled[0] + scaled[3]))
      p[0] = scaled[0] * size, p[3] = scaled[3] * size;
  }
  bool has_changed = false;
  if (tries) {
    const Window window = window_at(levels[0], x, y, radius, origin_of(anchor, levels[0], 0, uses_mask));
    const float area = (float)((2 * radius + 1) * (2 * radius + 1));
    Match match = {ks_not_converged, 0, 0, 0, 0};
    // In a pattern that repeats, coarse levels may lead to any period. So a far match must beat the one nearby.
    for (int is_nearby = 0; is_nearby < 2; ++is_nearby) {
      float q[6];
      for (int k = 0; k < 6; ++k) q[k] = is_nearby ? point.p[k] : p[k];
      const Match found = match_subset(KS_ORDER, KS_IS_AFFINE ? 8 : 4, q, window, reference, mask, frame,
                                       KS_IS_AFFINE ? area / 2 : area / 4, tolerance,
                                       is_nearby ? min(most_steps, 8) : most_steps, scratch);
      if (!is_nearby ||
          (found.status == ks_converged && 1 - found.correlation < 1.5f * (1 - match.correlation) + 1e-5f)) {
        match = found;
        for (int k = 0; k < 6; ++k) p[k] = q[k];
      }
      const bool is_far = fabsf(p[0] - point.p[0]) + fabsf(p[3] - point.p[3]) > 3;
      if (start != ks_from_last || match.status != ks_converged || !is_far) break;
    }
    if (match.status == ks_converged && !(match.correlation >= min_correlation)) match.status = ks_low_correlation;
    if (match.status == ks_converged && !(match.weakness > 4) &&
        !shares_weak_slopes(match, p, window, reference, mask, frame, scratch))
      match.status = ks_no_texture;
    has_changed =
        match.status == ks_converged && (point.status != ks_converged || match.correlation > point.correlation);
    if (has_changed || start == ks_from_last || (point.status != ks_converged && match.status == ks_outside))
      point.status = match.status, point.correlation = match.correlation;
    for (int k = 0; k < 6; ++k) point.p[k] = has_changed ? p[k] : point.p[k];
  }
  // Until the neighbors have had a look, all that have converged stay fresh.
  point.is_fresh = start == ks_from_neighbor ? has_changed : point.status == ks_converged;
  if (KS_LANE == 0) {
    after[index] = point;
    if (has_changed) atomicAdd(tally, 1);
    if (point.status == ks_converged) atomicAdd(tally + 1, 1);
    if (anchor.status == ks_converged && point.status != ks_masked) atomicAdd(tally + 2, 1);
  }
}
