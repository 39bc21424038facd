// Copies, fills, products of elements, and weighted sums of scattered numbers.
typedef ks_sum ks_record;
#define KS_SINGLE ks_sum_elements

inline void ks_store(real* to, int stride, int count, int lane, const real* values) {
  if (KS_TEAM == 1 && stride == 1) {
    KS_EACH(count) to[i] = values[k];
  } else {
    KS_EACH(count) to[i * stride] = values[k];
  }
}

inline void ks_finish_sum(ks_context c, ks_sum r, int shift, int lane, real* values) {
  real* target = c.m + r.target + shift;
  real other[KS_OWN];
  int bad = 0;
  if (r.factor != ks_one) {
    ks_load(c.m + r.factor, r.factor_stride, r.count, lane, other);
    KS_EACH(r.count) values[k] *= other[k];
  }
  if (!KS_DOUBLE && r.mode > 0) {
    real low[KS_OWN];
    ks_load(target, r.target_stride, r.count, lane, other);
    ks_load(target + r.mode, r.target_stride, r.count, lane, low);
    KS_EACH(r.count) {
      const real change = values[k] + low[k];
      values[k] = other[k] + change;
      low[k] = change - (values[k] - other[k]);
    }
    ks_store(target + r.mode, r.target_stride, r.count, lane, low);
  } else if (r.mode != ks_sets) {
    ks_load(target, r.target_stride, r.count, lane, other);
    KS_EACH(r.count) values[k] += other[k];
  }
  ks_store(target, r.target_stride, r.count, lane, values);
  KS_EACH(r.count) bad |= ks_is_bad(values[k]);
  ks_check(c, bad, r.blame);
}

inline void ks_sum_elements(ks_context c, ks_sum r, int lane) {
  const int shift = ks_slot(c, r.target_slot);
  real values[KS_OWN];
  r.x.at += ks_slot(c, r.x_slot);
  ks_fetch(c, r.x, shift < 0 && KS_TEAM == 1 ? 0 : r.count, lane, values);
  if (shift >= 0) ks_finish_sum(c, r, shift, lane, values);
}

inline void ks_work(ks_context c, ks_sum r, int lane, real* scratch) {
  if (r.count > 1 || r.x.width <= 8) {
    ks_sum_elements(c, r, lane);
  } else {
    const int shift = ks_slot(c, r.target_slot);
    real values[KS_OWN], sum = 0;
#pragma unroll 8
    for (int i = lane; i < r.x.width; i += KS_TEAM) sum += c.m[c.sources[r.x.at + i]] * c.weights[r.x.at + i];
    values[0] = ks_total(sum, lane, scratch);
    if (shift >= 0) ks_finish_sum(c, r, shift, lane, values);
  }
}
