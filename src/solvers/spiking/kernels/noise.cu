typedef ks_noise ks_record;
#define KS_SINGLE ks_make_noise

inline void ks_make_noise(ks_context c, ks_noise r, int lane) {
  const real offset = c.m[r.parameters], scale = c.m[r.parameters + 1];
  const ks_source source = ks_source_of(c, r.stream);
  real values[KS_OWN];
  int bad = 0;
  if (r.is_uniform) {
    KS_EACH(r.count) values[k] = offset + scale * ks_uniform(ks_draw(source, r.first + i, 0).a);
  } else {
    KS_EACH(r.count) values[k] = offset + scale * ks_drawn_normal(ks_draw(source, r.first + i, 0));
  }
  KS_EACH(r.count) c.m[r.target + i * r.target_stride] = values[k], bad |= ks_is_bad(values[k]);
  ks_check(c, bad, r.blame);
}

inline void ks_work(ks_context c, ks_noise r, int lane, real* scratch) { ks_make_noise(c, r, lane); }
