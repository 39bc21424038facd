// Steinebach's Rosenbrock method Rodas5P (2023), with its interpolant. Each stage solves
// (I / (h gamma) - J) k = f(u) + the earlier stages / h + h d df/dt.
#define KS_MINE KS_WAITS_STIFF
#define KS_GAIN 0.2f
#define KS_DAMPING 0.0f
#define KS_MOST_GROWTH 6.0f
#define KS_GAMMA 0.21193756319429014

#define KS_DRIFT(d) (KS_IS_TIMED ? h * KS_C(d) * KS_AT(s->drift, i) : -(real)0)
#define KS_TAKE_STAGE(stage, time, point, earlier, drift)            \
  KS_EACH(i, KS_STATES) KS_AT(s->u, i) = point;                      \
  ks_rates(time, s->u, r->p, KS_STAGE(stage));                       \
  KS_EACH(i, KS_STATES) KS_K(stage) += over_h * (earlier) + (drift); \
  ks_solve(s->lu, KS_STAGE(stage), s->table)
#define KS_Y KS_AT(r->y, i)
#define KS_SUM(a, b, c, d, e) \
  (KS_C(a) * KS_K(0) + KS_C(b) * KS_K(1) + KS_C(c) * KS_K(2) + KS_C(d) * KS_K(3) + KS_C(e) * KS_K(4))
#define KS_WHOLE_SUM(a, b, c, d, e, f, g, h) \
  (KS_SUM(a, b, c, d, e) + KS_C(f) * KS_K(5) + KS_C(g) * KS_K(6) + KS_C(h) * KS_K(7))

// Into `u`, at the part `x` of the step.
KS_INLINE void ks_interpolate(ks_step* s, const ks_run* r, real x) {
  KS_EACH(i, KS_STATES)
  KS_AT(s->u, i) = (1 - x) * KS_Y + x * (KS_AT(s->next, i) + (1 - x) * (KS_K(0) + x * (KS_K(1) + x * KS_K(2))));
}

// Turns the first three stages into the interpolant's coefficients. A stiff step can be right at its end and wrong
// within, so this returns the mean square of the error in the middle, judged by how the equations fit there.
KS_INLINE real ks_prepare_interpolant(ks_step* s, const ks_run* r) {
  KS_EACH(i, KS_STATES) {
    const real a = KS_WHOLE_SUM(25.948786856663858, -2.5579724845846235, 10.433815404888879, -2.3679251022685204,
                                0.524948541321073, 1.1241088310450404, 0.4272876194431874, -0.17202221070155493);
    const real b = KS_WHOLE_SUM(-9.91568850695171, -0.9689944594115154, 3.0438037242978453, -24.495224566215796,
                                20.176138334709044, 15.98066361424651, -6.789040303419874, -6.710236069923372);
    const real c = KS_WHOLE_SUM(11.419903575922262, 2.8879645146136994, 72.92137995996029, 80.12511834622643,
                                -52.072871366152654, -59.78993625266729, -0.15582684282751913, 4.883087185713722);
    KS_K(0) = a, KS_K(1) = b, KS_K(2) = c;
  }
  ks_interpolate(s, r, KS_C(0.5));
  ks_rates(r->t + s->h / 2, s->u, r->p, KS_STAGE(3));
  KS_EACH(i, KS_STATES) KS_K(3) -= (KS_AT(s->next, i) - KS_Y + (KS_K(1) + KS_K(2)) / 4) * (1 / s->h);
  ks_solve(s->lu, KS_STAGE(3), s->table);
  return ks_measure(s, r, KS_STAGE(3));
}

// Fills `next`, and returns the mean square of the error.
KS_INLINE real ks_attempt(ks_step* s, const ks_run* r, real end) {
  const real t = r->t, h = s->h, over_h = 1 / h;
  ks_linearize(s, r);
  ks_factor(s->lu, over_h * KS_C(1 / KS_GAMMA), s->u, s->table);
  KS_EACH(i, KS_STATES) KS_K(0) = KS_AT(s->f, i) + KS_DRIFT(KS_GAMMA);
  ks_solve(s->lu, KS_STAGE(0), s->table);
  KS_TAKE_STAGE(1, t + KS_C(0.6358126895828704) * h, KS_Y + 3 * KS_K(0), KS_C(-14.155112264123755) * KS_K(0),
                KS_DRIFT(-0.42387512638858027));
  KS_TAKE_STAGE(2, t + KS_C(0.4095798393397535) * h,
                KS_Y + KS_C(2.849394379747939) * KS_K(0) + KS_C(0.45842242204463923) * KS_K(1),
                KS_C(-17.97296035885952) * KS_K(0) - KS_C(2.859693295451294) * KS_K(1), KS_DRIFT(-0.3384627126235924));
  KS_TAKE_STAGE(
      3, t + KS_C(0.9769306725060716) * h,
      KS_Y - KS_C(6.954028509809101) * KS_K(0) + KS_C(2.489845061869568) * KS_K(1) - KS_C(10.358996098473584) * KS_K(2),
      KS_C(147.12150275711716) * KS_K(0) - KS_C(1.41221402718213) * KS_K(1) + KS_C(71.68940251302358) * KS_K(2),
      KS_DRIFT(1.8046452872882734));
  KS_TAKE_STAGE(4, t + KS_C(0.4288403609558664) * h,
                KS_Y + KS_C(2.8029986275628964) * KS_K(0) + KS_C(0.5072464736228206) * KS_K(1) -
                    KS_C(0.3988312541770524) * KS_K(2) - KS_C(0.04721187230404641) * KS_K(3),
                KS_C(165.43517024871676) * KS_K(0) - KS_C(0.4592823456491126) * KS_K(1) +
                    KS_C(42.90938336958603) * KS_K(2) - KS_C(5.961986721573306) * KS_K(3),
                KS_DRIFT(2.325825639765069));
  KS_TAKE_STAGE(
      5, end,
      KS_Y + KS_SUM(-7.502846399306121, 2.561846144803919, -11.627539656261098, -0.18268767659942256,
                    0.030198172008377946),
      KS_SUM(24.854864614690072, -3.0009227002832186, 47.4931110020768, 5.5814197821558125, -0.6610691825249471),
      -(real)0);
  KS_TAKE_STAGE(
      6, end, KS_AT(s->u, i) + KS_K(5),
      KS_SUM(30.91273214028599, -3.1208243349937974, 77.79954646070892, 34.28646028294783, -19.097331116725623) -
          KS_C(28.087943162872662) * KS_K(5),
      -(real)0);
  KS_TAKE_STAGE(
      7, end, KS_AT(s->u, i) + KS_K(6),
      KS_SUM(37.80277123390563, -3.2571969029072276, 112.26918849496327, 66.9347231244047, -40.06618937091002) -
          KS_C(54.66780262877968) * KS_K(5) - KS_C(9.48861652309627) * KS_K(6),
      -(real)0);
  KS_EACH(i, KS_STATES) KS_AT(s->next, i) = KS_AT(s->u, i) + KS_K(7);
  const real error = ks_measure(s, r, KS_STAGE(7));
  if (!(error <= 1) || (KS_ROOTS == 0 && r->due >= end)) return error;
  const real within = ks_prepare_interpolant(s, r);
  return within <= error ? error : within;
}

KS_INLINE bool ks_wants_other_method(const ks_step* s, ks_run* r, real time_left) {
  r->score = s->h * s->stiffness < 1 && time_left > 50 * s->h ? r->score + 1 : 0;
  return r->score >= 4 * r->patience;
}

KS_INLINE void ks_rates_after_step(ks_step* s, const ks_run* r) { ks_rates(r->t, r->y, r->p, s->f); }
