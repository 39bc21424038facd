// One run in one launch. A launch takes at most KS_BUDGET steps of each, and the next goes on from what it saved.

// `counters` counts, from KS_WAITS on, how often a launch left a run in each state but KS_OK.
#define KS_PARAMETERS                                                                                                 \
  long long first, int count, int is_fresh, real start, real rtol, real atol, real longest, long long max_steps,      \
      unsigned long long seed, const real *times, int time_count, const real *inputs, const int *table, real *values, \
      int *statuses, long long *steps, real *saved, real *work, unsigned *counters

typedef struct {
  KS_VECTOR(y, KS_STATES);
  KS_VECTOR(p, KS_CONSTANTS);
  // For each event: whether its trigger was true; when it last happened; and how often it has just happened.
  KS_VECTOR(marks, 3 * KS_EVENTS);
  real t, h;
  real due;  // The time of the next output.
  float last_error;
  int output, score, patience, status;
  long long steps;

  long long number;
  unsigned long long seed;
  int time_count;
  KS_GLOBAL const real* times;
  KS_GLOBAL real* values;
  KS_GLOBAL real* spare;
} ks_run;

KS_INLINE void ks_find_due(ks_run* r) { r->due = r->output < r->time_count ? r->times[r->output] : (real)INFINITY; }

KS_INLINE void ks_put_out(ks_run* r, const KS_REALS y) {
  ks_read(r->due, y, r->p, r->values + (long long)r->output * KS_SELECTED);
  ++r->output;
  ks_find_due(r);
}

// Of all that is due by now.
KS_INLINE void ks_put_out_present(ks_run* r) {
  while (r->status < 0 && r->due <= r->t) ks_put_out(r, r->y);
  if (r->output == r->time_count) r->status = KS_OK;
}

// Only events change the constants, so without them the inputs give those again.
#define KS_SAVED_CONSTANTS (KS_EVENTS > 0 ? KS_KEPT : 0)
#define KS_SAVED(slot) saved[(long long)(slot) * count]

KS_INLINE void ks_save(const ks_run* r, KS_GLOBAL real* saved, int count) {
  KS_SAVED(0) = r->t, KS_SAVED(1) = r->h, KS_SAVED(2) = (real)r->last_error;
  KS_SAVED(3) = (real)r->output, KS_SAVED(4) = (real)r->score, KS_SAVED(5) = (real)r->patience;
  KS_EACH(i, KS_STATES) KS_SAVED(6 + i) = KS_AT(r->y, i);
  KS_EACH(i, 3 * KS_EVENTS) KS_SAVED(6 + KS_STATES + i) = KS_AT(r->marks, i);
  KS_EACH(i, KS_SAVED_CONSTANTS) KS_SAVED(6 + KS_STATES + 3 * KS_EVENTS + i) = KS_AT(r->p, i);
}

KS_INLINE void ks_restore(ks_run* r, KS_GLOBAL const real* saved, int count) {
  r->t = KS_SAVED(0), r->h = KS_SAVED(1), r->last_error = (float)KS_SAVED(2);
  r->output = (int)KS_SAVED(3), r->score = (int)KS_SAVED(4), r->patience = (int)KS_SAVED(5);
  KS_EACH(i, KS_STATES) KS_AT(r->y, i) = KS_SAVED(6 + i);
  KS_EACH(i, 3 * KS_EVENTS) KS_AT(r->marks, i) = KS_SAVED(6 + KS_STATES + i);
  KS_EACH(i, KS_SAVED_CONSTANTS) KS_AT(r->p, i) = KS_SAVED(6 + KS_STATES + 3 * KS_EVENTS + i);
}

KS_INLINE bool ks_all_finite(const KS_REALS y) {
  bool all = true;
  KS_EACH(i, KS_STATES) all = all & ks_is_finite(KS_AT(y, i));
  return all;
}
