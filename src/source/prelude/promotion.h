// @ ks_real
// The type in which a call of the math library is worked out: float if all its floating arguments are floats.
template <class T>
struct ks_rank {};
#define KS_RANK(T, rank)               \
  template <>                          \
  struct ks_rank<T> {                  \
    static constexpr int value = rank; \
  };
#define KS_RANKS(T) KS_RANK(signed T, 0) KS_RANK(unsigned T, 0)
#define KS_ALL_RANKS   \
  KS_RANKS(char);      \
  KS_RANKS(short);     \
  KS_RANKS(int);       \
  KS_RANKS(long);      \
  KS_RANKS(long long); \
  KS_RANK(char, 0);    \
  KS_RANK(bool, 0);    \
  KS_RANK(float, 1);   \
  KS_RANK(double, 2)
KS_ALL_RANKS;
template <int Ranks>
struct ks_real_for {
  typedef double type;
};
template <>
struct ks_real_for<1> {
  typedef float type;
};
template <class... A>
using ks_real = typename ks_real_for<(ks_rank<A>::value | ...)>::type;
