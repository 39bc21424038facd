// @ ks_half
// Half precision for C++: each operation is done in float and rounded. It turns into an integer only by a cast, so
// that "c ? h : 0" has one meaning. The back end supplies ks_half_bits and ks_half_value.
template <class T>
struct ks_half_partner {};
#define KS_HALF_PARTNER(T, category) \
  template <>                        \
  struct ks_half_partner<T> {        \
    typedef void number, category;   \
  };
#define KS_HALF_PARTNERS(T) KS_HALF_PARTNER(signed T, integer) KS_HALF_PARTNER(unsigned T, integer)
#define KS_ALL_HALF_PARTNERS      \
  KS_HALF_PARTNERS(char);         \
  KS_HALF_PARTNERS(short);        \
  KS_HALF_PARTNERS(int);          \
  KS_HALF_PARTNERS(long);         \
  KS_HALF_PARTNERS(long long);    \
  KS_HALF_PARTNER(bool, integer); \
  KS_HALF_PARTNER(char, integer); \
  KS_HALF_PARTNER(float, real);   \
  KS_HALF_PARTNER(double, real)
KS_ALL_HALF_PARTNERS;

struct ks_half {
  unsigned short bits;

  ks_half() = default;
  ks_half(float value) : bits(ks_half_bits(value)) {}
  template <class T, class = typename ks_half_partner<T>::number>
  ks_half(T value) : bits(ks_half_bits((double)value)) {}
  template <class T, class = typename ks_half_partner<T>::real>
  operator T() const {
    return ks_half_value(bits);
  }
  template <class T, class = typename ks_half_partner<T>::integer, class = void>
  explicit operator T() const {
    return (T)ks_half_value(bits);
  }
  ks_half operator-() const { return -ks_half_value(bits); }
  ks_half operator+() const { return *this; }
};

// With an integer or another half the result is a half; with a float or a double it is that.
template <class T, class = void>
struct ks_half_result {
  typedef ks_half type;
  typedef float wide;
};
template <class T>
struct ks_half_result<T, typename ks_half_partner<T>::real> {
  typedef T type, wide;
};
#define KS_HALF_OPERATOR(op, Result)                              \
  template <class T, class = typename ks_half_partner<T>::number> \
  Result operator op(ks_half a, T b) {                            \
    return ks_half_value(a.bits) op b;                            \
  }                                                               \
  template <class T, class = typename ks_half_partner<T>::number> \
  Result operator op(T a, ks_half b) {                            \
    return a op ks_half_value(b.bits);                            \
  }                                                               \
  template <class T = ks_half>                                    \
  Result operator op(ks_half a, ks_half b) {                      \
    return ks_half_value(a.bits) op ks_half_value(b.bits);        \
  }
#define KS_HALF_ARITHMETIC(op)                                                  \
  KS_HALF_OPERATOR(op, typename ks_half_result<T>::type)                        \
  inline ks_half& operator op##=(ks_half & a, ks_half b) { return a = a op b; } \
  template <class T, class = typename ks_half_partner<T>::number>               \
  ks_half& operator op##=(ks_half & a, T b) {                                   \
    return a = a op b;                                                          \
  }                                                                             \
  template <class T, class = typename ks_half_partner<T>::real>                 \
  T& operator op##=(T & a, ks_half b) {                                         \
    return a = a op b;                                                          \
  }
#define KS_ALL_HALF_OPERATORS \
  KS_HALF_ARITHMETIC(+);      \
  KS_HALF_ARITHMETIC(-);      \
  KS_HALF_ARITHMETIC(*);      \
  KS_HALF_ARITHMETIC(/);      \
  KS_HALF_OPERATOR(==, bool); \
  KS_HALF_OPERATOR(!=, bool); \
  KS_HALF_OPERATOR(<, bool);  \
  KS_HALF_OPERATOR(>, bool);  \
  KS_HALF_OPERATOR(<=, bool); \
  KS_HALF_OPERATOR(>=, bool)
KS_ALL_HALF_OPERATORS;
