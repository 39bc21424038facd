// Linear filters. KS_VARIANT is the order, for a filter that works in double precision; 0 for one of the first order
// that does not need to; and -1 for a finite response. The coefficients are d, c, b, and a minus the identity.
typedef ks_filter ks_record;
#define KS_SINGLE ks_filter_elements

#if KS_VARIANT < 0
inline void ks_respond(ks_context c, ks_filter r, int lane, real* u) {
  int row = (int)(*c.counter % r.taps);
  KS_EACH(r.count) c.m[r.state + row * r.pitch + i] = u[k], u[k] *= c.m[r.coefficients];
  for (int tap = 1; tap < r.taps; ++tap) {
    row = row == 0 ? r.taps - 1 : row - 1;
    const real* past = c.m + r.state + row * r.pitch;
    const real weight = c.m[r.coefficients + tap];
    KS_EACH(r.count) u[k] += weight * past[i];
  }
}
#elif KS_VARIANT == 0
inline void ks_respond(ks_context c, ks_filter r, int lane, real* u) {
  const real* p = c.m + r.coefficients;
  const real through = p[0], out = p[1], in = p[2], decay = p[3];
  real x[KS_OWN];
  ks_load(c.m + r.state, 1, r.state == ks_zero ? 0 : r.count, lane, x);
  if (r.state == ks_zero) {
    KS_EACH(r.count) u[k] *= through;
  } else {
    KS_EACH(r.count) c.m[r.state + i] = x[k] + (decay * x[k] + in * u[k]), u[k] = out * x[k] + through * u[k];
  }
}
#else
// In single precision, each coefficient and each number of the state is the sum of two.
inline wide ks_coefficient(const real* p, int index) { return (wide)p[2 * index] + (wide)p[2 * index + 1]; }

inline void ks_respond(ks_context c, ks_filter r, int lane, real* u) {
  const real* p = c.m + r.coefficients;
  KS_EACH(r.count) {
    wide x[KS_VARIANT], y = ks_coefficient(p, 0) * u[k];
    for (int j = 0; j < KS_VARIANT; ++j) {
      x[j] = (wide)c.m[r.state + j * r.pitch + i] + (KS_DOUBLE ? (wide)0 : (wide)c.m[r.low + j * r.pitch + i]);
      y += ks_coefficient(p, 1 + j) * x[j];
    }
    for (int row = 0; row < KS_VARIANT; ++row) {
      wide next = ks_coefficient(p, 1 + KS_VARIANT + row) * u[k];
      for (int j = 0; j < KS_VARIANT; ++j) next += ks_coefficient(p, 1 + (2 + row) * KS_VARIANT + j) * x[j];
      next += x[row];
      const real high = (real)next;
      c.m[r.state + row * r.pitch + i] = high;
      if (!KS_DOUBLE) c.m[r.low + row * r.pitch + i] = (real)(next - (wide)high);
    }
    u[k] = (real)y;
  }
}
#endif

inline void ks_filter_elements(ks_context c, ks_filter r, int lane) {
  const bool keeps_old = r.shadow != ks_zero && ks_is_watched(c);
  real u[KS_OWN];
  int bad = 0;
  ks_fetch(c, r.input, r.count, lane, u);
  ks_respond(c, r, lane, u);
  if (keeps_old) {
    KS_EACH(r.count) c.m[r.shadow + i] = c.m[r.output + i];
  }
  KS_EACH(r.count) c.m[r.output + i] = u[k], bad |= ks_is_bad(u[k]);
  ks_check(c, bad, r.blame);
}

inline void ks_work(ks_context c, ks_filter r, int lane, real* scratch) { ks_filter_elements(c, r, lane); }
