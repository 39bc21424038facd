// Lets the compiler describe a kernel's parameters, in the layout of source/type_code.hpp.
template <class T, class = void>
struct ks_numbers {
  static constexpr unsigned long long code = 0;
};
#define KS_NUMBERS(T, bits)                            \
  template <>                                          \
  struct ks_numbers<T> {                               \
    static constexpr unsigned long long code = (bits); \
  };
#define KS_INTEGERS(T, step) KS_NUMBERS(signed T, (2ull + step) << 40) KS_NUMBERS(unsigned T, (6ull + step) << 40)
#define KS_ALL_NUMBERS                       \
  KS_INTEGERS(char, 0);                      \
  KS_INTEGERS(short, 1);                     \
  KS_INTEGERS(int, 2);                       \
  KS_INTEGERS(long, 3);                      \
  KS_INTEGERS(long long, 3);                 \
  KS_NUMBERS(bool, 1ull << 40);              \
  KS_NUMBERS(char, 2ull << 40 | 1ull << 58); \
  KS_NUMBERS(float, 11ull << 40);            \
  KS_NUMBERS(double, 12ull << 40)
KS_ALL_NUMBERS;

template <bool>
struct ks_when {};
template <>
struct ks_when<true> {
  typedef void type;
};
// Compilers differ on whether a plain enum is signed.
template <class T>
struct ks_numbers<T, typename ks_when<__is_enum(T)>::type> {
  static constexpr unsigned long long code =
      sizeof(T) == 4 ? ks_numbers<int>::code : ks_numbers<__underlying_type(T)>::code;
};
template <class T>
struct ks_numbers<T, typename ks_when<sizeof(((T*)0)->imag()) * 2 == sizeof(T) && sizeof(T) % 8 == 0>::type> {
  static constexpr unsigned long long code = (sizeof(T) == 8 ? 13ull : 14ull) << 40;
};
template <class T>
struct ks_numbers<T*> {
  static constexpr unsigned long long code = 9ull << 40 | 1ull << 60;
};

// What remains of an array or a qualified type: its numbers, and whether they are const.
template <class T>
struct ks_element : ks_numbers<T> {
  typedef T type;
};
template <class T>
struct ks_element<const T> {
  static constexpr unsigned long long code = ks_element<T>::code | 1ull << 57;
  typedef typename ks_element<T>::type type;
};
template <class T>
struct ks_element<volatile T> : ks_element<T> {};
template <class T>
struct ks_element<const volatile T> : ks_element<const T> {};
template <class T>
struct ks_extents : ks_element<T> {};
template <class T, decltype(sizeof 0) N>
struct ks_extents<T[N]> : ks_extents<T> {};

template <class T, class = void>
struct ks_layout {
  static constexpr unsigned long long code = 0;
};
template <class T>
struct ks_layout<T, typename ks_when<sizeof(T[1]) != 0>::type> {
  static constexpr unsigned long long code = sizeof(T) | (alignof(T) < 128 ? alignof(T) : 128ull) << 48;
};

template <class T>
struct ks_parameter {
  static constexpr unsigned long long code = ks_extents<T>::code | ks_layout<T>::code;
};
template <class T>
struct ks_parameter<T*> {
  static constexpr unsigned long long code = ks_extents<T>::code | ks_layout<T>::code | 1ull << 56;
};

template <unsigned long long... Codes>
struct ks_codes {};
template <class... A>
ks_codes<ks_parameter<A>::code...> ks_describe_kernel(void (*)(A...));
template <class T, class E = typename ks_extents<T>::type>
ks_codes<ks_extents<T>::code | ks_layout<E>::code, sizeof(T)> ks_describe_variable(T*);

// @ ks_half
template <>
struct ks_numbers<ks_half> {
  static constexpr unsigned long long code = 10ull << 40;
};

// @ ks_vector
template <class T, int N>
struct ks_vector;
template <class T, int N>
struct ks_numbers<ks_vector<T, N>> {
  static constexpr unsigned long long code = ks_numbers<T>::code | (N == 3 ? 1ull << 59 : 0);
};
