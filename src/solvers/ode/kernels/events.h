// Jumps in time, and the events that they bring.

#define KS_MOST_EVENTS_AT_ONCE (1000 + 10 * KS_EVENTS)

KS_INLINE bool ks_differ(const real* a, const real* b, int count) {
  bool any = false;
  KS_EACH(i, count) any = any | (a[i] != b[i]);
  return any;
}

// Moves `end` back to the last time before a clock jumps, if one does. Returns the first time after it, or `end`.
KS_INLINE real ks_stop_at_clocks(const ks_run* r, real* end) {
#if KS_CLOCKS
  KS_FEW(before, KS_CLOCKS);
  KS_FEW(now, KS_CLOCKS);
  ks_clocks(r->t, r->y, r->p, before);
  real low = r->t, high = low;
  bool is_found = false;
  for (int part = 1; part <= 4 && !is_found; ++part) {
    low = high, high = part == 4 ? *end : r->t + (*end - r->t) * (real)0.25 * (real)part;
    ks_clocks(high, r->y, r->p, now);
    is_found = ks_differ(before, now, KS_CLOCKS);
  }
  if (!is_found) return *end;
  for (real middle = low + (high - low) / 2; low < middle && middle < high; middle = low + (high - low) / 2) {
    ks_clocks(middle, r->y, r->p, now);
    if (ks_differ(before, now, KS_CLOCKS)) {
      high = middle;
    } else {
      low = middle;
    }
  }
  *end = low;
  return high;
#else
  return *end;
#endif
}

#if KS_EVENTS
// The pending event of the highest priority, or -1. Chance decides between equal priorities, and order between none.
KS_INLINE int ks_choose_event(const ks_run* r, const real* pending, int round) {
  KS_FEW(priorities, KS_EVENTS);
  ks_priorities(r->t, r->y, r->p, priorities);
  int chosen = -1;
  real highest = 0;
  unsigned luck = 0;
  KS_EACH(k, KS_EVENTS) {
    if (pending[k] == 0) continue;
    const bool has_priority = (ks_event_flags(k) & KS_HAS_PRIORITY) != 0;
    const unsigned own = has_priority ? ks_draw(r->seed, KS_FOR_TIES, r->number, r->steps, round * KS_EVENTS + k).a : 0;
    if (chosen < 0 || priorities[k] > highest || (priorities[k] == highest && own > luck))
      chosen = k, highest = priorities[k], luck = own;
  }
  return chosen;
}

// An event that comes again and again with next to no time between, like the last bounces of a ball, has no end. One
// that leaves its trigger true is soon missed, and the ball falls through. One that resets it may yet reach a limit.
KS_INLINE void ks_note_firing(ks_run* r, int k, bool is_still_true) {
  const real gap = r->t - KS_AT(r->marks, KS_EVENTS + k);
  if (gap == 0) return;
  const bool is_crowded = gap < (KS_DOUBLE ? 1e7f : 16.0f) * KS_EPSILON * fabs(r->t);
  KS_AT(r->marks, KS_EVENTS + k) = r->t;
  KS_AT(r->marks, 2 * KS_EVENTS + k) = is_crowded ? KS_AT(r->marks, 2 * KS_EVENTS + k) + (is_still_true ? 250 : 1) : 0;
  if (KS_AT(r->marks, 2 * KS_EVENTS + k) >= 1000) r->status = KS_ENDLESS_EVENTS;
}

// All that happens at this moment, with what it sets off in turn.
KS_INLINE void ks_handle_events(ks_run* r) {
  KS_FEW(pending, KS_EVENTS);
  KS_FEW(triggers, KS_EVENTS);
  KS_FEW(held, KS_HELD);
  KS_EACH(k, KS_EVENTS) pending[k] = 0;
  KS_EACH(k, KS_HELD) held[k] = 0;
  for (int round = 0, chosen = -1; r->status < 0; ++round) {
    ks_triggers(r->t, r->y, r->p, triggers);
    KS_EACH(k, KS_EVENTS) if (k == chosen) ks_note_firing(r, k, triggers[k] != 0);
    bool is_broken = false;
    KS_EACH(k, KS_EVENTS) {
      const int flags = ks_event_flags(k);
      if (flags & KS_IS_CONSTRAINT) {
        is_broken = is_broken | (triggers[k] != 0);
      } else if (triggers[k] != 0 && KS_AT(r->marks, k) == 0) {
        pending[k] += 1;
        if (flags & KS_HOLDS_EARLY) ks_hold(k, r->t, r->y, r->p, held);
      } else if (triggers[k] == 0 && !(flags & KS_IS_PERSISTENT)) {
        pending[k] = 0;
      }
      KS_AT(r->marks, k) = ks_truth(triggers[k] != 0);
    }
    chosen = ks_choose_event(r, pending, round);
    if (chosen < 0) {
      if (is_broken) r->status = KS_CONSTRAINT_BROKEN;
      if (round > 0 && !ks_all_finite(r->y)) r->status = KS_NOT_FINITE;
      return;
    }
    if (round == KS_MOST_EVENTS_AT_ONCE) r->status = KS_ENDLESS_EVENTS;
    KS_EACH(k, KS_EVENTS) pending[k] -= ks_truth(k == chosen);
    if (!(ks_event_flags(chosen) & KS_HOLDS_EARLY)) ks_hold(chosen, r->t, r->y, r->p, held);
    ks_assign(chosen, r->t, r->y, r->p, held);
    ks_derive(r->p);
  }
}
#else
KS_INLINE void ks_handle_events(ks_run* r) {}
#endif
