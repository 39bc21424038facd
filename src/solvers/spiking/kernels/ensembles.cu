// Encoding, neurons and decoding, with the currents and outputs kept in the team.
typedef ks_ensemble ks_record;

// A CPU works on whole vectors, of which the last is filled up with idle neurons.
#define KS_SPAN(r) (KS_TEAM == 1 ? ((r).count + 15) & ~15 : (r).count)

inline void ks_encode(ks_context c, ks_ensemble r, int lane, real* scratch, real* current) {
#if KS_TEAM > 1
  real x[KS_OWN];
  ks_fetch(c, r.x, r.dimensions, lane, x);
  KS_EACH(r.dimensions) scratch[i] = x[k];
  KS_SYNC();
#pragma unroll 4
#else
  ks_fetch(c, r.x, r.dimensions, lane, scratch);
#endif
  for (int dimension = 0; dimension < r.dimensions; ++dimension) {
    const real* encoders = c.m + r.encoders + dimension * r.pitch;
    const real along = scratch[dimension];
    KS_EACH(KS_SPAN(r)) current[k] += encoders[i] * along;
  }
}

inline real ks_weigh(ks_context c, ks_ensemble r, int row, int lane, const real* output) {
  const real* decoders = c.m + r.decoders + row * r.pitch;
#if KS_TEAM > 1
  real sum = 0;
  KS_EACH(r.count) sum += decoders[i] * output[k];
  return sum;
#else
  return ks_share(decoders, output, KS_SPAN(r), lane);
#endif
}

inline void ks_decode(ks_context c, ks_ensemble r, int lane, real* scratch, const real* output) {
  int row = 0;
#if KS_TEAM > 1 && KS_WARPS
  for (; row + 4 <= r.decoded_count; row += 4) {
    real sums[4];
#pragma unroll
    for (int turn = 0; turn < 4; ++turn) sums[turn] = ks_total(ks_weigh(c, r, row + turn, lane, output), lane, scratch);
    if (lane < 4)
      c.m[r.decoded + row + lane] = lane == 0 ? sums[0] : lane == 1 ? sums[1] : lane == 2 ? sums[2] : sums[3];
  }
#endif
  for (; row < r.decoded_count; ++row) {
    const real sum = ks_total(ks_weigh(c, r, row, lane, output), lane, scratch);
    if (lane == 0) c.m[r.decoded + row] = sum;
  }
}

inline void ks_store(real* to, int count, int lane, const real* values) { KS_EACH(count) to[i] = values[k]; }

inline void ks_work(ks_context c, ks_ensemble r, int lane, real* scratch) {
  const ks_cell p = *(const ks_cell*)(c.m + r.parameters);
  const int keeps = ks_is_watched(c) ? ks_keeps_current | ks_keeps_output : r.keeps;
  const ks_source source = ks_source_of(c, r.stream);
  real current[KS_OWN], output[KS_OWN], v[KS_OWN], w[KS_OWN], z[KS_OWN];
  int bad = 0;
#if KS_TEAM == 1
  const int last = KS_SPAN(r) - 16;
  KS_EACH(16) current[last + i] = v[last + i] = w[last + i] = z[last + i] = 0;
#endif
  if (KS_STATES > 0) ks_load(c.m + r.state[0], 1, r.count, lane, v);
  if (KS_STATES > 1) ks_load(c.m + r.state[1], 1, r.count, lane, w);
  if (KS_STATES > 2) ks_load(c.m + r.state[2], 1, r.count, lane, z);
  ks_fetch(c, r.base, r.count, lane, current);
  ks_encode(c, r, lane, scratch, current);

  int needs_library = !KS_HAS_SERIES;
  if (KS_HAS_SERIES) {
    KS_EACH(KS_SPAN(r)) needs_library |= ks_needs_library(p, v[k]);
  }
  if (needs_library) {
    KS_EACH(KS_SPAN(r)) output[k] = ks_neuron(p, current[k], v + k, w + k, z + k, source, r.first + i, false);
  } else {
    KS_EACH(KS_SPAN(r)) output[k] = ks_neuron(p, current[k], v + k, w + k, z + k, source, r.first + i, true);
  }
  KS_EACH(KS_SPAN(r))
  bad |= ks_is_bad(current[k] + output[k] + (KS_STATES > 0 ? v[k] : 0) + (KS_STATES > 1 ? w[k] : 0));

  ks_decode(c, r, lane, scratch, output);
  if (KS_STATES > 0) ks_store(c.m + r.state[0], r.count, lane, v);
  if (KS_STATES > 1) ks_store(c.m + r.state[1], r.count, lane, w);
  if (KS_STATES > 2) ks_store(c.m + r.state[2], r.count, lane, z);
  if ((keeps & ks_keeps_current) && r.current != ks_zero) ks_store(c.m + r.current, r.count, lane, current);
  if (keeps & ks_keeps_output) ks_store(c.m + r.output, r.count, lane, output);
  ks_check(c, bad, r.blame);
}
