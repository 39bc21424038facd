// One step of one neuron. KS_VARIANT is the position of its type in NeuronType, and `p` holds what the host's
// `parameters_of` gives for it. The state is v, w and z, as far as the type has one.
typedef struct {
  real dt, height, a, b, c, d, e, f;
} ks_cell;

#define KS_STATES \
  (KS_VARIANT == 2 ? 3 : KS_VARIANT == 0 || KS_VARIANT == 8 ? 2 : KS_VARIANT == 3 || KS_VARIANT == 5 || KS_VARIANT == 9)
#define KS_IS_RANDOM (KS_VARIANT >= 10)

inline real ks_at_least(real x, real least) { return x > least ? x : least; }
inline real ks_at_most(real x, real most) { return x < most ? x : most; }

// With a step of at most tau_rc / 8, and a voltage that starts below its threshold, the arguments of expm1 and log1p
// are so small that short series are exact in single precision. A CPU runs those three times as fast.
#define KS_HAS_SERIES (!KS_DOUBLE && (KS_VARIANT == 0 || KS_VARIANT == 2))
inline int ks_needs_library(ks_cell p, real voltage) { return (p.dt * p.d < -0.125f) | (voltage > 1); }

inline real ks_small_expm1(real x) {
  const real s = x * x;
  return x + s * ((0.5f + x * (1.0f / 6)) + s * ((1.0f / 24 + x * (1.0f / 120)) + s * (1.0f / 720)));
}

inline real ks_small_log1p(real x) {
  const real s = x * x, far = (x * (1.0f / 7) - 1.0f / 6) - s * 0.125f;
  return x + s * ((x * (1.0f / 3) - 0.5f) + s * ((x * 0.2f - 0.25f) + s * far));
}

// The voltage moves exactly, for the part of the step that is not refractory. The next refractory time counts from the
// moment at which it crossed 1. a is tau_rc, b is tau_ref, c the lowest voltage, and d is -1 / tau_rc.
__forceinline__ real ks_lif(ks_cell p, real current, real* voltage, real* refractory, bool is_small) {
  const real left = *refractory - p.dt, awake = ks_at_most(ks_at_least(p.dt - left, 0), p.dt);
  const real v = *voltage - (current - *voltage) * (is_small ? ks_small_expm1(awake * p.d) : expm1(awake * p.d));
  const bool spikes = v > 1;
  real late = 0;
  if (KS_TEAM == 1 || spikes) {
    const real share = (spikes ? v - 1 : (real)0) / (spikes ? current - 1 : (real)1);
    late = p.a * (is_small ? ks_small_log1p(-share) : log1p(-ks_at_most(share, 1 - KS_EPSILON)));
  }
  *voltage = spikes ? (real)0 : ks_at_least(v, p.c);
  *refractory = spikes ? p.b + p.dt + late : left;
  return spikes ? p.height : (real)0;
}

inline real ks_lif_rate(ks_cell p, real current) {
  const real rate = p.height / (p.b + p.a * log1p(1 / (current > 1 ? current - 1 : (real)1)));
  return current > 1 ? rate : (real)0;
}

// e is dt / tau_n, and f is inc_n.
inline real ks_adapt(ks_cell p, real output, real* adaptation) {
  *adaptation += p.e * (p.f * output - *adaptation);
  return output;
}

inline real ks_integrate(ks_cell p, real rate, real* voltage) {
  const real v = *voltage + p.dt * rate, spikes = floor(v);
  *voltage = v - spikes;
  return p.height * spikes;
}

// In milliseconds. a is tau_recovery, b the coupling, c and d the resets.
inline real ks_izhikevich(ks_cell p, real current, real* voltage, real* recovery) {
  const real old = *voltage, u = *recovery;
  const real moved = old + 1000 * p.dt * ((real)0.04 * old * old + 5 * old + 140 - u + ks_at_least(current, -30));
  const bool spikes = moved >= 30;
  const real v = spikes ? p.c : moved;
  *voltage = v;
  *recovery = u + 1000 * p.dt * p.a * (p.b * v - u) + (spikes ? p.d : (real)0);
  return spikes ? p.height : (real)0;
}

__forceinline__ real ks_neuron(ks_cell p, real current, real* v, real* w, real* z, ks_source source, unsigned element,
                               bool is_small) {
#if KS_VARIANT == 0
  return ks_lif(p, current, v, w, is_small);
#elif KS_VARIANT == 1
  return ks_lif_rate(p, current);
#elif KS_VARIANT == 2
  return ks_adapt(p, ks_lif(p, current - *z, v, w, is_small), z);
#elif KS_VARIANT == 3
  return ks_adapt(p, ks_lif_rate(p, current - *v), v);
#elif KS_VARIANT == 4
  return p.height * ks_at_least(current, 0);
#elif KS_VARIANT == 5
  return ks_integrate(p, ks_at_least(current, 0), v);
#elif KS_VARIANT == 6
  return p.height / (1 + exp(-current));
#elif KS_VARIANT == 7
  return p.height * tanh(current);
#elif KS_VARIANT == 8
  return ks_izhikevich(p, current, v, w);
#elif KS_VARIANT == 9
  return ks_integrate(p, current, v);
#else
  const real mean = p.dt * fabs(current), whole = floor(mean);
  const real spikes = KS_VARIANT == 11 ? ks_poisson(source, element, mean)
                                       : whole + (ks_uniform(ks_draw(source, element, 0).a) < mean - whole ? 1 : 0);
  return p.height * (current < 0 ? -spikes : spikes);
#endif
}
