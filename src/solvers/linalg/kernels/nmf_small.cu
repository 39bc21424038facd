// The small jobs of a step, each for one team. `real` is the widest type here.

// A component that those before it explain to within `least` is left out, with zeros.
__global__ void ks_cholesky(real* lower, const real* gram, int rank, real least) {
  for (int k = 0; k < rank; ++k) {
    real pivot = gram[k * rank + k];
    for (int l = 0; l < k; ++l) pivot -= lower[k * rank + l] * lower[k * rank + l];
    const real reciprocal = pivot > least * gram[k * rank + k] ? 1 / sqrt(pivot) : 0;
    for (int i = k + KS_LANE; i < rank; i += KS_TEAM) {
      real entry = gram[i * rank + k];
      for (int l = 0; l < k; ++l) entry -= lower[i * rank + l] * lower[k * rank + l];
      lower[i * rank + k] = i == k ? reciprocal : entry * reciprocal;
    }
    KS_MEET();
  }
}

// |X - W H|^2 from what the step has anyway. Its terms cancel, so one below `least` times theirs is not believed.
__global__ void ks_estimate(real* estimate, int* is_doubtful, const real* cross, const real* first_gram,
                            const real* second_gram, int entries, real total, real least) {
  KS_TEAM_MEMORY real scratch[KS_TEAM_SCRATCH(2)];
  real sums[2] = {0, 0};
  for (int at = KS_LANE; at < entries; at += KS_TEAM)
    sums[0] += first_gram[at] * second_gram[at], sums[1] += fabs(first_gram[at] * second_gram[at]);
  ks_team_sums(sums, 2, scratch);
  if (KS_LANE == 0) {
    *estimate = total - 2 * *cross + sums[0];
    *is_doubtful = *estimate <= least * sums[1];
  }
}

// Notes the residual after `done + later` steps in a ring, and whether the last ten have brought too little.
// With `keeps_best`, it is the least so far.
__global__ void ks_record(real* ring, int* has_converged, int* is_best, int keeps_best, const real* estimate,
                          const int* is_doubtful, const real* parts, int count, const long long* done, int later,
                          int ring_size, real total, real tolerance) {
  KS_TEAM_MEMORY real scratch[KS_TEAM_SCRATCH(1)];
  real sum[1] = {0};
  const int wanted = *is_doubtful ? count : 0;
#pragma unroll 8
  for (int at = KS_LANE; at < wanted; at += KS_TEAM) sum[0] += parts[at];
  ks_team_sums(sum, 1, scratch);
  if (KS_LANE == 0) {
    const long long steps = *done + later;
    real residual = sqrt((wanted > 0 ? sum[0] : *estimate) / total);
    const bool rises = keeps_best && steps > 0 && residual > ring[(steps - 1) % ring_size];
    if (rises) residual = ring[(steps - 1) % ring_size];
    *is_best = !rises;
    ring[steps % ring_size] = residual;
    *has_converged = tolerance > 0 && steps >= 10 && ring[(steps - 10) % ring_size] - residual <= tolerance * residual;
  }
}
