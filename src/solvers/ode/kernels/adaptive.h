// The loop of an adaptive method: the sizes of steps, outputs between them, and stops at jumps.

// Short enough that nothing changes by much.
KS_INLINE real ks_first_step(ks_step* s, const ks_run* r, real span) {
  real size = 1, speed = 0;
  KS_EACH(i, KS_STATES) {
    const real weight = ks_weight(s, i, KS_AT(r->y, i), KS_AT(r->y, i));
    size = fmax(size, fabs(KS_AT(r->y, i)) * weight), speed = fmax(speed, fabs(KS_AT(s->f, i)) * weight);
  }
  return fmax(fmin(KS_C(0.05) * size / speed, KS_C(0.001) * span), 16 * KS_EPSILON * fabs(r->t) + KS_TINY);
}

// Whether the step took a state below 0 though its rate there would have held it. With a rate such as -S / (K + S) and
// a small K, all stages agree on going straight through, and the error shows nothing.
KS_INLINE bool ks_broke_through(ks_step* s, const ks_run* r, real end) {
#define KS_HAS_SUNK (ks_is_abrupt(i) && KS_AT(r->y, i) >= 0 && KS_AT(s->next, i) < -s->atol * KS_AT(s->floors, i))
  bool any = false;
  KS_EACH(i, KS_STATES) any = any | KS_HAS_SUNK;
  if (!any) return false;
  KS_EACH(i, KS_STATES) KS_AT(s->u, i) = KS_HAS_SUNK ? 0 : KS_AT(s->next, i);
  ks_rates(end, s->u, r->p, KS_STAGE(7));
  any = false;
  KS_EACH(i, KS_STATES) any = any | (KS_HAS_SUNK && KS_K(7) >= 0);
  return any;
}

// The first time in the step at which a comparison of the states has jumped; infinite if none does.
KS_INLINE real ks_find_root(ks_step* s, const ks_run* r, real end) {
#if KS_ROOTS
  KS_FEW(before, KS_ROOTS);
  KS_FEW(now, KS_ROOTS);
  ks_roots(r->t, r->y, r->p, before);
  real low = r->t, high = (real)INFINITY;
  for (int tries = 1; tries < 70; ++tries) {
    const bool is_found = high < (real)INFINITY, is_last = !is_found && tries == 4;
    const real time = is_found ? low + (high - low) / 2 : is_last ? end : r->t + s->h * KS_C(0.25) * (real)tries;
    if (is_found && !(low < time && time < high)) break;
    ks_interpolate(s, r, (time - r->t) / s->h);
    if (time == end) KS_EACH(i, KS_STATES) KS_AT(s->u, i) = KS_AT(s->next, i);
    ks_roots(time, s->u, r->p, now);
    if (ks_differ(before, now, KS_ROOTS)) {
      high = time;
    } else if (is_last) {
      break;
    } else {
      low = time;
    }
  }
  return high;
#else
  return (real)INFINITY;
#endif
}

// Moves the run to the step's end, or to a root before it. Returns whether there was one.
KS_INLINE bool ks_accept(ks_step* s, ks_run* r, real end) {
  const real root = ks_find_root(s, r, end), reached = KS_ROOTS > 0 && root < end ? root : end;
  while (r->due < reached) {
    ks_interpolate(s, r, (r->due - r->t) / s->h);
    ks_put_out(r, s->u);
  }
  if (reached < end) {
    ks_interpolate(s, r, (reached - r->t) / s->h);
    KS_EACH(i, KS_STATES) KS_AT(s->next, i) = KS_AT(s->u, i);
  }
  KS_EACH(i, KS_STATES) KS_AT(r->y, i) = KS_AT(s->next, i);
  r->t = reached;
  return KS_ROOTS > 0 && root <= end;
}

KS_INLINE void ks_advance(ks_run* r, int budget, real rtol, real atol, real longest, KS_GLOBAL const int* table) {
  ks_step s;
  ks_place_step(&s, r);
  s.rtol = rtol, s.atol = atol, s.table = table;
  const real last = r->times[r->time_count - 1];
  float most_growth = KS_MOST_GROWTH;
  bool is_anew = true;
  for (;; --budget) {
    // A step of 0 stands for a start, or a jump.
    if (is_anew && r->h == 0) ks_handle_events(r);
    if (r->due <= r->t) ks_put_out_present(r);
    if (r->status != KS_MINE || budget == 0) return;
    ks_floors(r->t, r->y, r->p, s.floors);
    if (is_anew) {
      ks_rates(r->t, r->y, r->p, s.f);
      if (!ks_all_finite(s.f)) r->status = KS_NOT_FINITE;
      if (r->h == 0) r->h = ks_first_step(&s, r, last - r->t);
      if (r->status != KS_MINE) return;
      is_anew = false;
    }

    ++r->steps;
    real end = r->t + (r->h < longest ? r->h : longest);
    end = end < last ? end : last;
    const real after_jump = ks_stop_at_clocks(r, &end);
    bool is_at_root = false;
    if (end > r->t) {
      s.h = end - r->t;
      real square = ks_attempt(&s, r, end);
      const bool wants_other = KS_SWITCHES && square <= 1 && ks_wants_other_method(&s, r, last - end);
      if (square <= 1 && ks_broke_through(&s, r, end)) square = 1000;
      const float error = 0.5f * __log2f((float)square);
      if (!(square <= 1)) {
        r->h = s.h * (real)fmaxf(0.9f * exp2f(-0.2f * error), 0.2f), most_growth = 1;
        if (r->h <= 8 * KS_EPSILON * fabs(r->t) + KS_TINY)
          r->status = ks_is_finite(square) ? KS_STEP_TOO_SMALL : KS_NOT_FINITE;
        continue;
      }
      r->h = s.h * (real)fminf(0.9f * exp2f(KS_DAMPING * r->last_error - KS_GAIN * error), most_growth);
      r->last_error = fmaxf(error, -13.0f), most_growth = KS_MOST_GROWTH;
      if (wants_other) {
        r->status = KS_WAITS + KS_WAITS_STIFF - KS_MINE, r->score = 0;
        if (KS_MINE == KS_WAITS_STIFF && r->patience < 1 << 20) r->patience *= 2;
      }
      is_at_root = ks_accept(&s, r, end);
    } else if (after_jump == end) {
      r->status = KS_STEP_TOO_SMALL;
    }

    if (KS_CLOCKS > 0 && !is_at_root && after_jump > end) {
      ks_put_out_present(r);
      r->t = after_jump, is_at_root = true;
    }
    if (is_at_root) {
      r->h = 0, r->last_error = 0, is_anew = true;
    } else {
      ks_rates_after_step(&s, r);
    }
  }
}
