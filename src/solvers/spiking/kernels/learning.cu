// Within a row, every rule is `gain * pre[j] + decay * weights[j]`. Its parameters are the rate times dt, and beta.
typedef ks_learning ks_record;
#define KS_SINGLE ks_learn

inline void ks_learn(ks_context c, ks_learning r, int lane) {
  const real post = c.m[r.post], other = c.m[r.other], rate = c.m[r.parameters] * c.m[r.gate] * post;
  real gain = rate, decay = 0;
  if (r.rule == ks_bcm) gain = rate * (post - other);
  if (r.rule == ks_oja) decay = -rate * c.m[r.parameters + 1] * post;
  if (r.rule == ks_voja) gain = rate * other, decay = -rate;
  if (r.rule == ks_rls || r.rule == ks_rls_inverse) gain = rate / (1 + other), decay = r.rule == ks_rls_inverse ? 1 : 0;

  real pre[KS_OWN], weights[KS_OWN];
  int bad = 0;
  ks_load(c.m + r.pre, r.pre_stride, r.count, lane, pre);
  ks_load(c.m + r.weights, r.weights_stride, r.count, lane, weights);
  KS_EACH(r.count) {
    const real change = gain * pre[k] + decay * weights[k];
    c.m[r.target + i] = change;
    bad |= ks_is_bad(change);
  }
  ks_check(c, bad, r.blame);
}

inline void ks_work(ks_context c, ks_learning r, int lane, real* scratch) { ks_learn(c, r, lane); }
