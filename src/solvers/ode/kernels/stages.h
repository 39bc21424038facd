// What the two adaptive methods share: the vectors of a step, and the norm in which errors are measured.
typedef struct {
  KS_VECTOR(k, 8 * KS_STATES);
  KS_VECTOR(f, KS_STATES);  // The rates at the start.
  KS_VECTOR(u, KS_STATES);
  KS_VECTOR(next, KS_STATES);
  KS_VECTOR(drift, KS_STATES);  // The derivative of the rates by the time.
  KS_VECTOR(floors, KS_STATES);
  KS_VECTOR(lu, KS_ENTRIES);
  real h, rtol, atol;
  real stiffness;  // A bound on the Jacobian's eigenvalues.
  KS_GLOBAL const int* table;
} ks_step;

#define KS_K(stage) KS_AT(s->k, (stage) * KS_STATES + i)
#define KS_STAGE(stage) (&KS_AT(s->k, (stage) * KS_STATES))
#define KS_C(number) ((real)(number))

KS_INLINE void ks_place_step(ks_step* s, ks_run* r) {
  KS_PLACE(s->k, 8 * KS_STATES, r->spare);
  KS_PLACE(s->f, KS_STATES, r->spare);
  KS_PLACE(s->u, KS_STATES, r->spare);
  KS_PLACE(s->next, KS_STATES, r->spare);
  KS_PLACE(s->drift, KS_STATES, r->spare);
  KS_PLACE(s->floors, KS_STATES, r->spare);
  KS_PLACE(s->lu, KS_ENTRIES, r->spare);
}

// A few digits are enough for a weight.
KS_INLINE real ks_rough_inverse(real x) {
#if defined(KS_ON_CUDA) && KS_DOUBLE
  asm("rcp.approx.ftz.f64 %0, %0;" : "+d"(x));
  return x;
#else
  return 1 / x;
#endif
}

KS_INLINE real ks_weight(const ks_step* s, int i, real before, real after) {
  return ks_rough_inverse(s->rtol / 2 * (fabs(before) + fabs(after)) + (s->atol * KS_AT(s->floors, i) + KS_TINY));
}

// The mean square of `error` in units of the tolerance.
KS_INLINE real ks_measure(const ks_step* s, const ks_run* r, const KS_REALS error) {
  real sum = 0;
  KS_EACH(i, KS_STATES) {
    const real part = KS_AT(error, i) * ks_weight(s, i, KS_AT(r->y, i), KS_AT(s->next, i));
    sum += part * part;
  }
  return sum * KS_C(1.0 / (KS_STATES > 0 ? KS_STATES : 1));
}
