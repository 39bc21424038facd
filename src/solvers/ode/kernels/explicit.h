// Tsitouras' Runge-Kutta pair of orders 5 and 4 (2011), with its interpolant. The last stage is the next step's first.
#define KS_MINE KS_WAITS
#define KS_GAIN 0.17f
#define KS_DAMPING 0.04f
#define KS_MOST_GROWTH 10.0f

#define KS_F KS_AT(s->f, i)
#define KS_SIXTH                                                                                           \
  (KS_C(5.86145544294642) * KS_F - KS_C(12.92096931784711) * KS_K(1) + KS_C(8.159367898576159) * KS_K(2) - \
   KS_C(0.071584973281401) * KS_K(3) - KS_C(0.028269050394068383) * KS_K(4))
#define KS_TAKE_STAGE(stage, time, point, slope)                        \
  KS_EACH(i, KS_STATES) KS_AT(point, i) = KS_AT(r->y, i) + h * (slope); \
  ks_rates(time, point, r->p, KS_STAGE(stage))

// Fills `next`, and returns the mean square of the error.
KS_INLINE real ks_attempt(ks_step* s, const ks_run* r, real end) {
  const real t = r->t, h = s->h;
  KS_TAKE_STAGE(1, t + KS_C(0.161) * h, s->u, KS_C(0.161) * KS_F);
  KS_TAKE_STAGE(2, t + KS_C(0.327) * h, s->u, KS_C(-0.008480655492356989) * KS_F + KS_C(0.335480655492357) * KS_K(1));
  KS_TAKE_STAGE(
      3, t + KS_C(0.9) * h, s->u,
      KS_C(2.8971530571054935) * KS_F - KS_C(6.359448489975075) * KS_K(1) + KS_C(4.3622954328695815) * KS_K(2));
  KS_TAKE_STAGE(4, t + KS_C(0.9800255409045097) * h, s->u,
                KS_C(5.325864828439257) * KS_F - KS_C(11.748883564062828) * KS_K(1) +
                    KS_C(7.4955393428898365) * KS_K(2) - KS_C(0.09249506636175525) * KS_K(3));
  KS_TAKE_STAGE(5, end, s->u, KS_SIXTH);
  KS_TAKE_STAGE(6, end, s->next,
                KS_C(0.09646076681806523) * KS_F + KS_C(0.01) * KS_K(1) + KS_C(0.4798896504144996) * KS_K(2) +
                    KS_C(1.379008574103742) * KS_K(3) - KS_C(3.290069515436081) * KS_K(4) +
                    KS_C(2.324710524099774) * KS_K(5));
  KS_EACH(i, KS_STATES) {
    KS_K(7) = h * (KS_C(-0.00178001105222577714) * KS_F - KS_C(0.0008164344596567469) * KS_K(1) +
                   KS_C(0.007880878010261995) * KS_K(2) - KS_C(0.1447110071732629) * KS_K(3) +
                   KS_C(0.5823571654525552) * KS_K(4) - KS_C(0.45808210592918697) * KS_K(5) + KS_C(1.0 / 66) * KS_K(6));
  }
  return ks_measure(s, r, KS_STAGE(7));
}

#define KS_QUARTIC(b, c, d) (x * x * (KS_C(b) + x * (KS_C(c) + x * KS_C(d))))

// Into `u`, at the part `x` of the step.
KS_INLINE void ks_interpolate(ks_step* s, const ks_run* r, real x) {
  const real w0 = x + KS_QUARTIC(-2.763706197274826, 2.9132554618219126, -1.0530884977290216);
  const real w1 = KS_QUARTIC(0.1317, -0.2234, 0.1017);
  const real w2 = KS_QUARTIC(3.9302962368947516, -5.941033872131505, 2.490627285651253);
  const real w3 = KS_QUARTIC(-12.411077166933676, 30.33818863028232, -16.548102889244902);
  const real w4 = KS_QUARTIC(37.50931341651104, -88.1789048947664, 47.37952196281928);
  const real w5 = KS_QUARTIC(-27.896526289197286, 65.09189467479366, -34.87065786149661);
  const real w6 = KS_QUARTIC(1.5, -4.0, 2.5);
  KS_EACH(i, KS_STATES) {
    KS_AT(s->u, i) = KS_AT(r->y, i) + s->h * (w0 * KS_F + w1 * KS_K(1) + w2 * KS_K(2) + w3 * KS_K(3) + w4 * KS_K(4) +
                                              w5 * KS_K(5) + w6 * KS_K(6));
  }
}

// The last two stages are at one time, so their difference shows the largest eigenvalue. Steps are stable up to 3.5
// over it. This is asked right after an attempt that succeeded.
KS_INLINE bool ks_wants_other_method(const ks_step* s, ks_run* r, real time_left) {
  if (r->steps % 4 != 0) return false;
  real rates = 0, states = 0;
  KS_EACH(i, KS_STATES) {
    const real weight = ks_weight(s, i, KS_AT(r->y, i), KS_AT(s->next, i));
    const real rate = s->h * (KS_K(6) - KS_K(5)) * weight, state = (KS_AT(s->next, i) - KS_AT(s->u, i)) * weight;
    rates += rate * rate, states += state * state;
  }
  const bool is_stiff = states > 0 && ((rates > 4 * states && time_left > 200 * s->h) ||
                                       (rates > KS_C(0.5) * states && time_left > 20000 * s->h));
  r->score = is_stiff ? r->score + 1 : r->score > 0 ? r->score - 1 : 0;
  return r->score >= r->patience;
}

KS_INLINE void ks_rates_after_step(ks_step* s, const ks_run* r) { KS_EACH(i, KS_STATES) KS_F = KS_K(6); }
