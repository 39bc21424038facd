// A thread for each run. The method gives ks_advance, and KS_MINE: the status of the runs that wait for it.
__global__ void __launch_bounds__(KS_BLOCK) ks_ode(KS_PARAMETERS) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= count || (!is_fresh && statuses[index] != KS_MINE)) return;
  ks_run r;
  r.number = first + index, r.seed = seed, r.status = KS_MINE;
  r.times = times, r.time_count = time_count;
  r.values = values + (long long)index * time_count * KS_SELECTED;
  r.spare = work + (long long)(index / KS_STRIDE) * KS_STRIDE * KS_WORK + index % KS_STRIDE;
  KS_PLACE(r.y, KS_STATES, r.spare);
  KS_PLACE(r.p, KS_CONSTANTS, r.spare);
  KS_PLACE(r.marks, 3 * KS_EVENTS, r.spare);

  ks_start(start, inputs + (long long)index * KS_INPUTS, r.y, r.p);
  if (is_fresh) {
    r.t = start, r.h = 0, r.last_error = 0, r.output = 0, r.score = 0, r.patience = 4, r.steps = 0;
    KS_EACH(k, 3 * KS_EVENTS) KS_AT(r.marks, k) = ks_truth(k < KS_EVENTS && (ks_event_flags(k) & KS_STARTS_TRUE));
    if (!ks_all_finite(r.y)) r.status = KS_NOT_FINITE;
  } else {
    ks_restore(&r, saved + index, count);
    r.steps = steps[index];
  }
  ks_derive(r.p);
  ks_find_due(&r);

  const long long left = max_steps - r.steps;
  ks_advance(&r, left < KS_BUDGET ? (int)left : KS_BUDGET, rtol, atol, longest, table);
  if (r.status < 0 && r.steps >= max_steps) r.status = KS_TOO_MANY_STEPS;

  statuses[index] = r.status, steps[index] = r.steps;
  if (r.status == KS_OK) return;
  atomicAdd(&counters[r.status - KS_WAITS], 1u);
  if (r.status < 0) {
    ks_save(&r, saved + index, count);
  } else {
    for (long long i = (long long)r.output * KS_SELECTED; i < (long long)time_count * KS_SELECTED; ++i)
      r.values[i] = (real)NAN;
  }
}
