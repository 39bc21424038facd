// The math library for CUDA source in half precision: a call with a half among its arguments gives a half.
template <class... A>
struct ks_any_half {};
template <class A, class... Rest>
struct ks_any_half<A, Rest...> : ks_any_half<Rest...> {};
template <class... Rest>
struct ks_any_half<ks_half, Rest...> {
  typedef ks_half type;
};
#define KS_HALF_FUNCTION(name, Result)                                       \
  template <class... A, class H = typename ks_any_half<A...>::type, int = 0> \
  Result name(A... a) {                                                      \
    return name((float)a...);                                                \
  }
