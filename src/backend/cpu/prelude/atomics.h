// @ atomic*
// Blocks run on several threads of the host, so these are real atomics. They are templates so that a function of the
// user's for the same type, as older code has for double, takes their place.
template <class T, class F>
T ks_update(T* p, F update) {
  T old, updated;
  __atomic_load(p, &old, __ATOMIC_RELAXED);
  do {
    updated = update(old);
  } while (!__atomic_compare_exchange(p, &old, &updated, true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));
  return old;
}
#define KS_SCOPED(name, T, ...) \
  template <class = void>       \
  T name(T* p, T v) {           \
    return __VA_ARGS__;         \
  }                             \
  template <class = void>       \
  T name##_block(T* p, T v) {   \
    return name(p, v);          \
  }                             \
  template <class = void>       \
  T name##_system(T* p, T v) {  \
    return name(p, v);          \
  }
#define KS_UPDATED(name, T, ...) KS_SCOPED(name, T, ks_update(p, [v](T old) -> T { return (void)old, __VA_ARGS__; }))
#define KS_FOR_INTEGERS(define, name, ...)                                                                \
  define(name, int, __VA_ARGS__) define(name, unsigned, __VA_ARGS__) define(name, long long, __VA_ARGS__) \
      define(name, unsigned long long, __VA_ARGS__)
#define KS_BITWISE(name, function) KS_FOR_INTEGERS(KS_SCOPED, name, function(p, v, __ATOMIC_SEQ_CST))
#define KS_ANY_NUMBER(name, function, ...) \
  KS_BITWISE(name, function) KS_UPDATED(name, float, __VA_ARGS__) KS_UPDATED(name, double, __VA_ARGS__)
#define KS_EXTREME(name, ...) KS_FOR_INTEGERS(KS_UPDATED, name, __VA_ARGS__)
#define KS_SWAP(name, T, ...)                                                                \
  template <class = void>                                                                    \
  T name(T* p, T expected, T v) {                                                            \
    __atomic_compare_exchange_n(p, &expected, v, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
    return expected;                                                                         \
  }
#define KS_SWAPS(name) KS_FOR_INTEGERS(KS_SWAP, name) KS_SWAP(name, unsigned short)

// @ atomicAdd*
#define KS_ADD KS_ANY_NUMBER(atomicAdd, __atomic_fetch_add, old + v)
KS_ADD;
// @ atomicExch*
#define KS_EXCHANGE KS_ANY_NUMBER(atomicExch, __atomic_exchange_n, v)
KS_EXCHANGE;
// @ atomicSub* atomicAnd* atomicOr* atomicXor*
#define KS_LOGIC                            \
  KS_BITWISE(atomicSub, __atomic_fetch_sub) \
  KS_BITWISE(atomicAnd, __atomic_fetch_and) \
  KS_BITWISE(atomicOr, __atomic_fetch_or) KS_BITWISE(atomicXor, __atomic_fetch_xor)
KS_LOGIC;
// @ atomicMin* atomicMax*
#define KS_EXTREMES KS_EXTREME(atomicMin, v < old ? v : old) KS_EXTREME(atomicMax, v > old ? v : old)
KS_EXTREMES;
// @ atomicInc* atomicDec*
#define KS_COUNTERS                                       \
  KS_UPDATED(atomicInc, unsigned, old >= v ? 0 : old + 1) \
  KS_UPDATED(atomicDec, unsigned, old == 0 || old > v ? v : old - 1)
KS_COUNTERS;
KS_SWAPS(atomicCAS);
