// The linear algebra of the stiff method, where it is not generated for the model.

#if KS_DIFFERENCES
// All entries, by forward differences.
KS_INLINE void ks_linearize(ks_step* s, const ks_run* r) {
  const real nudge = sqrt(KS_EPSILON), later = r->t + nudge * fmax(fabs(r->t) * nudge * 16, s->h);
  real speed = 0;
  KS_EACH(i, KS_STATES) {
    KS_AT(s->u, i) = KS_AT(r->y, i), KS_K(1) = 0;
    speed = fmax(speed, fabs(KS_AT(s->f, i)) * ks_weight(s, i, KS_AT(r->y, i), KS_AT(r->y, i)));
  }
  KS_EACH(j, KS_STATES) {
    // Small beside the state, but large enough that the rates' rounding does not show over one step.
    const real y = KS_AT(r->y, j), tolerance = 1 / ks_weight(s, j, y, y);
    KS_AT(s->u, j) = y + nudge * fmax(fabs(y), tolerance) + fmin(100 * KS_EPSILON * s->h * speed, (real)1) * tolerance;
    const real inverse = 1 / (KS_AT(s->u, j) - y);
    ks_rates(r->t, s->u, r->p, KS_STAGE(0));
    KS_AT(s->u, j) = y;
    KS_EACH(i, KS_STATES) {
      const real slope = (KS_K(0) - KS_AT(s->f, i)) * inverse, entry = ks_is_finite(slope) ? slope : 0;
      KS_AT(s->lu, i * KS_STATES + j) = -entry;
      KS_K(1) += fabs(entry);
    }
  }
  s->stiffness = 0;
  KS_EACH(i, KS_STATES) s->stiffness = fmax(s->stiffness, KS_K(1));
  ks_rates(later, r->y, r->p, KS_STAGE(0));
  KS_EACH(i, KS_STATES) KS_AT(s->drift, i) = later > r->t ? (KS_K(0) - KS_AT(s->f, i)) / (later - r->t) : 0;
}
#else
KS_INLINE void ks_linearize(ks_step* s, const ks_run* r) {
  KS_EACH(i, KS_ENTRIES) KS_AT(s->lu, i) = 0;
  real stiffness = 0;
  ks_minus_jacobian(r->t, r->y, r->p, s->lu, s->drift, &stiffness);
  s->stiffness = stiffness;
}
#endif

#if KS_LARGE
// The table has the start of each row and the end of the last, the place of each diagonal, and each entry's column.
#define KS_ROW(i) table[i]
#define KS_DIAGONAL(i) table[KS_STATES + 1 + (i)]
#define KS_COLUMN(entry) table[2 * KS_STATES + 1 + (entry)]

// Adds `shift` to the diagonal, and leaves L below it, U above it, and the inverses of the pivots on it.
KS_FUNCTION void ks_factor(KS_REALS lu, real shift, KS_REALS row, KS_GLOBAL const int* table) {
  for (int i = 0; i < KS_STATES; ++i) {
    for (int at = KS_ROW(i); at < KS_ROW(i + 1); ++at) KS_AT(row, KS_COLUMN(at)) = KS_AT(lu, at);
    for (int at = KS_ROW(i); at < KS_DIAGONAL(i); ++at) {
      const int k = KS_COLUMN(at);
      const real factor = KS_AT(row, k) * KS_AT(lu, KS_DIAGONAL(k));
      KS_AT(row, k) = factor;
      for (int above = KS_DIAGONAL(k) + 1; above < KS_ROW(k + 1); ++above)
        KS_AT(row, KS_COLUMN(above)) -= factor * KS_AT(lu, above);
    }
    KS_AT(row, i) = 1 / (KS_AT(row, i) + shift);
    for (int at = KS_ROW(i); at < KS_ROW(i + 1); ++at) KS_AT(lu, at) = KS_AT(row, KS_COLUMN(at));
  }
}

KS_FUNCTION void ks_solve(const KS_REALS lu, KS_REALS x, KS_GLOBAL const int* table) {
  for (int i = 0; i < KS_STATES; ++i) {
    real sum = KS_AT(x, i);
    for (int at = KS_ROW(i); at < KS_DIAGONAL(i); ++at) sum -= KS_AT(lu, at) * KS_AT(x, KS_COLUMN(at));
    KS_AT(x, i) = sum;
  }
  for (int i = KS_STATES - 1; i >= 0; --i) {
    real sum = KS_AT(x, i);
    for (int at = KS_DIAGONAL(i) + 1; at < KS_ROW(i + 1); ++at) sum -= KS_AT(lu, at) * KS_AT(x, KS_COLUMN(at));
    KS_AT(x, i) = sum * KS_AT(lu, KS_DIAGONAL(i));
  }
}
#endif
