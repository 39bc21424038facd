// One step of Gauss and Newton from the tiles' sums, and the choice of what comes next. A single team runs it.
#define KS_SUMS (KS_FIRST_SENSITIVITY + 6 + KS_BASIS)
#define KS_TERMS (8 + KS_BASIS)
#define KS_GROUPS (KS_GPU ? KS_TEAM / KS_SUMS : 16)

// A step is found in the reference's coordinates. Carried through the affine motion so far, it converges as fast at a
// large strain or rotation as at none. `projection` brings it back among the motions that are looked for.
__device__ inline void compose(float* change, const float* p, const float* projection, ks_frame_of_fit axes) {
  float carried[6];
  for (int j = 0; j < 3; ++j) {
    carried[j] = p[1] * axes.x_scale * change[j] + p[2] * axes.y_scale * change[3 + j];
    carried[3 + j] = p[4] * axes.x_scale * change[j] + p[5] * axes.y_scale * change[3 + j];
  }
  for (int i = 0; i < 6; ++i) {
    for (int j = 0; j < 6; ++j) change[i] += projection[6 * i + j] * carried[j];
  }
}

// `solvers` has that projection, and then the inverse of each level's normal matrix.
__global__ void global_step(ks_fit* fit, int* is_done, const float* __restrict__ partials,
                            const ks_level* __restrict__ levels, const float* __restrict__ solvers,
                            ks_frame_of_fit axes, float tolerance, int most_steps) {
  KS_TEAM_MEMORY float groups[KS_GROUPS * KS_SUMS], sums[KS_SUMS], solution[KS_TERMS];
  const int level = fit->level, count = levels[level].tiles * KS_SUMS;
  for (int first = KS_LANE; first < KS_GROUPS * KS_SUMS; first += KS_TEAM) {
    float sum = 0;
#pragma unroll 8
    for (int at = first; at < count; at += KS_GROUPS * KS_SUMS) sum += partials[at];
    groups[first] = sum;
  }
  KS_MEET();
  for (int k = KS_LANE; k < KS_SUMS; k += KS_TEAM) {
    float sum = 0;
    for (int group = 0; group < KS_GROUPS; ++group) sum += groups[group * KS_SUMS + k];
    sums[k] = sum;
  }
  KS_MEET();
  for (int k = KS_LANE; k < KS_TERMS; k += KS_TEAM) {
    const float* row = solvers + 36 + (level * KS_TERMS + k) * KS_TERMS;
    float sum = 0;
    for (int j = 0; j < KS_TERMS; ++j) sum += row[j] * sums[KS_SUM_R + j];
    solution[k] = sum;
  }
  KS_MEET();
  if (KS_LANE != 0) return;

  const float size = (float)(1 << level), gain = fit->gain + solution[1];
  float change[6 + KS_BASIS], p[6 + KS_BASIS], longest = 0, total = 0;
  for (int k = 0; k < 6 + KS_BASIS; ++k) {
    p[k] = fit->p[k], change[k] = -solution[2 + k] / fabsf(gain), total += change[k];
    if (k >= 6) longest = fmaxf(longest, fabsf(change[k]));
  }
  if (KS_BASIS == 0) compose(change, p, solvers, axes);
  longest += fmaxf(fabsf(change[0]) + fabsf(change[1]) + fabsf(change[2]),
                   fabsf(change[3]) + fabsf(change[4]) + fabsf(change[5]));
  const bool is_lost = !isfinite(total);
  const bool is_settled = !is_lost && longest < (level == 0 ? tolerance : KS_COARSE_TOLERANCE);
  const int level_steps = fit->level_steps + 1;
  const bool leaves =
      is_settled || is_lost || level_steps >= (level == 0 ? most_steps : min(most_steps, KS_COARSE_STEPS));
  fit->correlation = ks_correlation(sums, fit->gain);
  fit->weight = sums[KS_SUM_1];
  if (!is_lost) {
    for (int k = 0; k < 6 + KS_BASIS; ++k) fit->p[k] = p[k] + change[k] * size * fminf(KS_LONGEST_STEP / longest, 1);
    fit->bias += solution[0], fit->gain = gain;
  }
  fit->steps += 1, fit->is_settled = is_settled;
  fit->level_steps = leaves ? 0 : level_steps;
  fit->level = leaves ? max(level - 1, 0) : level;
  *is_done = leaves && level == 0;
}
