// Euler-Maruyama steps in Ito's sense. Each reaction has the noise of the chemical Langevin equation.
#define KS_MINE KS_WAITS

KS_INLINE real ks_noise(const ks_run* r, int which) {
  const ks_words words = ks_draw(r->seed, KS_FOR_NOISE, r->number, r->steps, which / 2);
  return which % 2 == 0 ? ks_normal(words.a, words.b) : ks_normal(words.c, words.d);
}

KS_INLINE void ks_advance(ks_run* r, int budget, real rtol, real atol, real longest, KS_GLOBAL const int* table) {
  KS_VECTOR(f, KS_STATES);
  KS_VECTOR(turns, KS_CHANNELS);
  KS_VECTOR(noises, KS_NOISES);
  KS_PLACE(f, KS_STATES, r->spare);
  KS_PLACE(turns, KS_CHANNELS, r->spare);
  KS_PLACE(noises, KS_NOISES, r->spare);
  for (;; --budget) {
    ks_handle_events(r);
    if (r->due <= r->t) ks_put_out_present(r);
    if (r->status != KS_MINE || budget == 0) return;

    // Even steps that land on the next output.
    const real steps_left = ceil((r->due - r->t) / longest - (real)0.01);
    real end = steps_left > 1 ? r->t + (r->due - r->t) / steps_left : r->due;
    const real after_jump = ks_stop_at_clocks(r, &end), h = end - r->t;
    if (h > 0) {
      KS_EACH(k, KS_NOISES) KS_AT(noises, k) = ks_noise(r, k) / sqrt(h);
      ks_noisy_rates(r->t, r->y, r->p, noises, f);
      ks_propensities(r->t, r->y, r->p, turns);
      KS_EACH(c, KS_CHANNELS) KS_AT(turns, c) = sqrt(fabs(KS_AT(turns, c)) * h) * ks_noise(r, KS_NOISES + c);
      ks_react(r->t, r->y, r->p, turns);
      KS_EACH(i, KS_STATES) KS_AT(r->y, i) += h * KS_AT(f, i);
      if (!ks_all_finite(r->y)) r->status = KS_NOT_FINITE;
    } else if (after_jump == end) {
      r->status = KS_STEP_TOO_SMALL;
    }
    ++r->steps, r->t = end;
    if (after_jump > end) ks_put_out_present(r);
    r->t = after_jump;
  }
}
