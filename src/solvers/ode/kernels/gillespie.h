// Gillespie's direct method. Waiting times have no memory, so a wait may be cut short and drawn again.
#define KS_MINE KS_WAITS

// A count that came from a concentration may be off by rounding.
KS_INLINE void ks_round_counts(ks_run* r) {
  KS_EACH(i, KS_STATES) {
    const real count = KS_AT(r->y, i), whole = rint(count);
    if (r->status < 0 && !(whole >= 0 && fabs(count - whole) <= (real)1e-9 * (1 + whole))) r->status = KS_BAD_COUNT;
    KS_AT(r->y, i) = whole;
  }
}

KS_INLINE void ks_advance(ks_run* r, int budget, real rtol, real atol, real longest, KS_GLOBAL const int* table) {
  KS_VECTOR(shares, KS_CHANNELS);
  KS_PLACE(shares, KS_CHANNELS, r->spare);
  const real last = r->times[r->time_count - 1];
  ks_round_counts(r);
  for (;; --budget) {
    ks_handle_events(r);
    if (KS_EVENTS > 0) ks_round_counts(r);
    if (r->due <= r->t) ks_put_out_present(r);
    if (r->status != KS_MINE || budget == 0) return;

    ks_propensities(r->t, r->y, r->p, shares);
    real total = 0;
    bool is_negative = false;
    KS_EACH(c, KS_CHANNELS) total += KS_AT(shares, c), is_negative = is_negative | (KS_AT(shares, c) < 0);
    if (is_negative || !ks_is_finite(total)) {
      r->status = is_negative ? KS_NEGATIVE_RATE : KS_NOT_FINITE;
      return;
    }
    const ks_words words = ks_draw(r->seed, KS_FOR_NOISE, r->number, r->steps++, 0);
    const real when = r->t - log(ks_fine_uniform(words.a, words.b)) / total;
    real end = fmin(when, fmin(r->t + longest, last));
    const real after_jump = ks_stop_at_clocks(r, &end);
    while (r->due < after_jump) ks_put_out(r, r->y);
    r->t = after_jump;
    if (end != when) continue;

    const real mark = total * ks_fine_uniform(words.c, words.d);
    real sum = 0;
    KS_EACH(c, KS_CHANNELS) {
      const real before = sum;
      sum += KS_AT(shares, c);
      KS_AT(shares, c) = ks_truth((before <= mark) & (mark < sum));
    }
    ks_react(r->t, r->y, r->p, shares);
    KS_EACH(i, KS_STATES) is_negative = is_negative | (KS_AT(r->y, i) < 0);
    if (is_negative) r->status = KS_BAD_COUNT;
  }
}
