// A batch is `teams` records for whole teams, and then `singles` with one element each, for one thread.
__global__ void __launch_bounds__(KS_BLOCK)
    ks_spiking(const int* table, int teams, int singles, real* arena, const int* sources, const real* weights,
               const int* schedule, const long long* counter, int* fault) {
  const ks_record* records = (const ks_record*)table;
  ks_context c;
  c.m = arena, c.sources = sources, c.weights = weights, c.schedule = schedule, c.counter = counter, c.fault = fault;
#if KS_TEAM > 1
  __shared__ real scratch[KS_BLOCK * KS_OWN];
  const int lane = threadIdx.x % KS_TEAM;
#if KS_WARPS
  const int team = threadIdx.x / KS_TEAM, unit = blockIdx.x * (KS_BLOCK / KS_TEAM) + team;
#else
  const int team = 0, unit = blockIdx.x;
#endif
#ifdef KS_SINGLE
  const int single = (unit - teams) * KS_TEAM + lane;
  if (unit >= teams && single < singles) KS_SINGLE(c, records[teams + single], 0);
#endif
  if (unit < teams) ks_work(c, records[unit], lane, scratch + team * KS_PIECE);
#else
  real scratch[KS_PIECE];
  const int end = (int)(teams * (blockIdx.x + 1LL) / gridDim.x);
  for (int unit = (int)(teams * (long long)blockIdx.x / gridDim.x); unit < end; ++unit) {
    ks_work(c, records[unit], 0, scratch);
  }
#endif
}
