// @ std
// The most used parts of <type_traits>, <limits>, <utility> and <algorithm>, which NVRTC lacks. Code that needs more
// gets the toolkit's library, which takes far longer to compile.
namespace std {
template <class T, T Value>
struct integral_constant {
  static constexpr T value = Value;
  constexpr operator T() const { return Value; }
};
template <bool Value>
using bool_constant = integral_constant<bool, Value>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;
template <class...>
using void_t = void;
template <class T>
T&& declval();

template <class T>
struct type_identity {
  using type = T;
};
template <bool, class T = void>
struct enable_if {};
template <class T>
struct enable_if<true, T> : type_identity<T> {};
template <bool Condition, class T = void>
using enable_if_t = typename enable_if<Condition, T>::type;
template <bool, class A, class B>
struct conditional : type_identity<A> {};
template <class A, class B>
struct conditional<false, A, B> : type_identity<B> {};
template <bool Condition, class A, class B>
using conditional_t = typename conditional<Condition, A, B>::type;

#define KS_REMOVE(name, alias, pattern)       \
  template <class T>                          \
  struct name : type_identity<T> {};          \
  template <class T>                          \
  struct name<pattern> : type_identity<T> {}; \
  template <class T>                          \
  using alias = typename name<T>::type;
#define KS_ALL_REMOVALS                                      \
  KS_REMOVE(remove_const, remove_const_t, const T);          \
  KS_REMOVE(remove_volatile, remove_volatile_t, volatile T); \
  KS_REMOVE(remove_pointer, remove_pointer_t, T*);           \
  KS_REMOVE(remove_reference, remove_reference_t, T&)
KS_ALL_REMOVALS;
template <class T>
struct remove_reference<T&&> : type_identity<T> {};
template <class T>
struct remove_pointer<T* const> : type_identity<T> {};
template <class T>
struct remove_cv : remove_const<remove_volatile_t<T>> {};
template <class T>
using remove_cv_t = typename remove_cv<T>::type;

template <class A, class B>
struct is_same : false_type {};
template <class T>
struct is_same<T, T> : true_type {};
template <class A, class B>
constexpr bool is_same_v = is_same<A, B>::value;
template <class T, class... Choices>
constexpr bool ks_one_of = (is_same_v<remove_cv_t<T>, Choices> || ...);
#define KS_TRAIT(name, variable, ...)            \
  template <class T>                             \
  struct name : bool_constant<(__VA_ARGS__)> {}; \
  template <class T>                             \
  constexpr bool variable = name<T>::value;
#define KS_ALL_TRAITS                                                                                            \
  KS_TRAIT(is_floating_point, is_floating_point_v, ks_one_of<T, float, double>);                                 \
  KS_TRAIT(is_signed, is_signed_v, ks_one_of<T, char, signed char, short, int, long, long long, float, double>); \
  KS_TRAIT(is_unsigned, is_unsigned_v,                                                                           \
           ks_one_of<T, bool, unsigned char, unsigned short, unsigned, unsigned long, unsigned long long>);      \
  KS_TRAIT(is_arithmetic, is_arithmetic_v, is_signed_v<T> || is_unsigned_v<T>);                                  \
  KS_TRAIT(is_integral, is_integral_v, is_arithmetic_v<T> && !is_floating_point_v<T>);                           \
  KS_TRAIT(is_const, is_const_v, !is_same_v<T, remove_const_t<T>>);                                              \
  KS_TRAIT(is_pointer, is_pointer_v, !is_same_v<remove_cv_t<T>, remove_pointer_t<remove_cv_t<T>>>)
KS_ALL_TRAITS;

template <class T>
struct numeric_limits {
  static_assert(is_arithmetic_v<T>, "numeric_limits needs a built-in number");
  static constexpr bool is_integer = is_integral_v<T>, is_signed = is_signed_v<T>, has_infinity = !is_integer,
                        has_quiet_NaN = !is_integer;
  static constexpr int digits = is_same_v<T, bool> ? 1
                                : is_integer       ? 8 * sizeof(T) - is_signed
                                : sizeof(T) == 4   ? 24
                                                   : 53;
  static constexpr T max() {
    if constexpr (is_integer)
      return (T)(~0ull >> (64 - digits));
    else
      return (T)(sizeof(T) == 4 ? 0x1.fffffep127 : 0x1.fffffffffffffp1023);
  }
  static constexpr T lowest() { return is_signed ? -max() - (T)is_integer : 0; }
  static constexpr T min() { return is_integer ? lowest() : (T)(sizeof(T) == 4 ? 0x1p-126 : 0x1p-1022); }
  static constexpr T epsilon() { return (T)(sizeof(T) == 4 ? 0x1p-23 : 0x1p-52); }
  static constexpr T denorm_min() { return (T)(sizeof(T) == 4 ? 0x1p-149 : 0x1p-1074); }
  static constexpr T infinity() { return is_integer ? 0 : (T)__builtin_huge_valf(); }
  static constexpr T quiet_NaN() { return is_integer ? 0 : (T)__builtin_nanf(""); }
};

template <class T>
constexpr const T& min(const T& a, const T& b) {
  return b < a ? b : a;
}
template <class T>
constexpr const T& max(const T& a, const T& b) {
  return a < b ? b : a;
}
template <class T>
constexpr const T& clamp(const T& x, const T& low, const T& high) {
  return x < low ? low : high < x ? high : x;
}
template <class T>
constexpr void swap(T& a, T& b) {
  T old = static_cast<T&&>(a);
  a = static_cast<T&&>(b);
  b = static_cast<T&&>(old);
}
}  // namespace std
