// OpenCL's vector types as C++. KS_SWIZZLES lists the lane selections that the source uses.
template <bool, class A, class B>
struct ks_choose {
  typedef A type;
};
template <class A, class B>
struct ks_choose<false, A, B> {
  typedef B type;
};
template <int Size>
using ks_signed = typename ks_choose<
    Size == 1, signed char,
    typename ks_choose<Size == 2, short, typename ks_choose<Size == 4, int, long>::type>::type>::type;
template <int Size>
using ks_unsigned =
    typename ks_choose<Size == 1, unsigned char,
                       typename ks_choose<Size == 2, unsigned short,
                                          typename ks_choose<Size == 4, unsigned, unsigned long>::type>::type>::type;

template <class T, int N>
struct ks_vector;

// A scalar counts as a vector of one lane.
template <class T>
struct ks_traits {
  typedef T element;
  static constexpr int lanes = 1;
};
template <class T, int N>
struct ks_traits<ks_vector<T, N>> {
  typedef T element;
  static constexpr int lanes = N;
};
template <class T, int N>
using ks_shaped = typename ks_choose<N == 1, T, ks_vector<T, N>>::type;
template <class T>
constexpr T ks_lane(T scalar, int) {
  return scalar;
}
template <class T, int N>
constexpr T ks_lane(ks_vector<T, N> vector, int i) {
  return vector[i];
}

// The value whose lane i is f(i).
template <class T, int N, class F>
constexpr ks_shaped<T, N> ks_generate(F f) {
  if constexpr (N == 1) {
    return (T)f(0);
  } else {
    ks_vector<T, N> result{};
#pragma unroll
    for (int i = 0; i < N; ++i) result[i] = (T)f(i);
    return result;
  }
}

// @ ks_shift
struct ks_shift {
  template <class T>
  struct count {
    T value;
  };
  template <class T>
  constexpr count<T> operator=(T value) const {
    return {value};
  }
};
template <class T>
struct ks_shifted {
  T value;
};
#define KS_SHIFT(op)                                             \
  template <class T>                                             \
  constexpr ks_shifted<T> operator op(T value, ks_shift) {       \
    return {value};                                              \
  }                                                              \
  template <class T, class C>                                    \
  constexpr auto operator op(ks_shifted<T> a, C count) {         \
    if constexpr (ks_traits<T>::lanes == 1) {                    \
      return a.value op(count & (8 * sizeof(+a.value) - 1));     \
    } else {                                                     \
      return a.value op count;                                   \
    }                                                            \
  }                                                              \
  template <class T, class C>                                    \
  constexpr T& operator op##=(T & a, ks_shift::count<C> count) { \
    return a = ks_shifted<T>{a} op count.value;                  \
  }
#define KS_BOTH_SHIFTS KS_SHIFT(<<) KS_SHIFT(>>)
KS_BOTH_SHIFTS;

// @ ks_vector KS_FIELD
template <int... I>
struct ks_list {};
template <int Count, int First, int Step, int... I>
struct ks_counting : ks_counting<Count - 1, First + Step, Step, I..., First> {};
template <int First, int Step, int... I>
struct ks_counting<0, First, Step, I...> {
  typedef ks_list<I...> type;
};
template <int Count, int First, int Step>
using ks_run = typename ks_counting<Count, First, Step>::type;

template <class T, int N>
struct alignas(sizeof(T) * N) ks_lanes {
  T x, y, z, w, rest[N - 4];
};
template <class T>
struct alignas(sizeof(T) * 2) ks_lanes<T, 2> {
  T x, y;
};
template <class T>
struct alignas(sizeof(T) * 4) ks_lanes<T, 4> {
  T x, y, z, w;
};

#define KS_SWIZZLE(name, ...)                                               \
  constexpr const auto ks_get_##name() const { return get(__VA_ARGS__()); } \
  constexpr decltype(auto) ks_set_##name() { return set(__VA_ARGS__()); }

// Several lanes of a vector as the target of an assignment.
template <class T, int Whole, int... I>
struct ks_selection {
  static constexpr int N = sizeof...(I);
  typedef ks_vector<T, N> Value;
  ks_vector<T, Whole>& vector;

  template <int... J>
  constexpr auto get(ks_list<J...> lanes) const {
    return Value(vector[I]...).get(lanes);
  }
  template <int... J>
  constexpr decltype(auto) set(ks_list<J...>) {
    constexpr int lanes[] = {I...};
    return vector.set(ks_list<lanes[J]...>());
  }
  KS_SWIZZLES;

  T& operator[](int i) {
    constexpr int lanes[] = {I...};
    return vector[lanes[i]];
  }
  Value operator=(Value value) {
    int i = 0;
    ((vector[I] = value[i++]), ...);
    return value;
  }
  Value operator=(const ks_selection& other) { return *this = Value(other.vector[I]...); }
#define KS_UPDATE(op) \
  Value operator op##=(Value value) { return *this = Value(vector[I]...) op value; }
  KS_UPDATE(+) KS_UPDATE(-) KS_UPDATE(*) KS_UPDATE(/) KS_UPDATE(%) KS_UPDATE(&) KS_UPDATE(|) KS_UPDATE(^)
#undef KS_UPDATE
};

#define KS_FIELD(name)                         \
  auto& ks_get_##name() { return name; }       \
  auto& ks_get_##name() const { return name; } \
  auto& ks_set_##name() { return name; }

template <class T, int N>
struct ks_vector : ks_lanes<T, N == 3 ? 4 : N> {
  typedef ks_vector V;
  typedef ks_vector<ks_signed<sizeof(T)>, N> Mask;

  ks_vector() = default;
  // One scalar for every lane, or scalars and vectors that add up to N lanes.
  template <class A, class = typename ks_when<ks_traits<A>::lanes == 1>::type, class = decltype((T) * (A*)0)>
  constexpr ks_vector(A scalar) : ks_lanes<T, N == 3 ? 4 : N>() {
    for (int i = 0; i < N; ++i) (*this)[i] = (T)scalar;
  }
  template <class A, class B, class... Rest>
  constexpr ks_vector(A a, B b, Rest... rest) : ks_lanes<T, N == 3 ? 4 : N>() {
    static_assert(ks_traits<A>::lanes + ks_traits<B>::lanes + (ks_traits<Rest>::lanes + ... + 0) == N,
                  "a vector literal needs one value for each lane");
    int next = 0;
    append(next, a), append(next, b), (append(next, rest), ...);
  }
  template <class A>
  constexpr void append(int& next, A part) {
    for (int i = 0; i < ks_traits<A>::lanes; ++i) (*this)[next++] = (T)ks_lane(part, i);
  }

  constexpr T& operator[](int i) {
    if constexpr (N > 4) {
      if (i > 3) return this->rest[i - 4];
    }
    if constexpr (N > 2) {
      if (i > 1) return i == 2 ? this->z : this->w;
    }
    return i == 0 ? this->x : this->y;
  }
  constexpr T operator[](int i) const { return const_cast<V&>(*this)[i]; }

  template <int... I>
  constexpr auto get(ks_list<I...>) const {
    static_assert(((I < N + N % 2) && ...), "the vector has no such lane");
    return ks_shaped<T, sizeof...(I)>((*this)[I]...);
  }
  template <int... I>
  constexpr decltype(auto) set(ks_list<I...>) {
    static_assert(((I < N + N % 2) && ...), "the vector has no such lane");
    if constexpr (sizeof...(I) == 1) {
      return (*this)[(I + ...)];
    } else {
      return ks_selection<T, N, I...>{*this};
    }
  }
  KS_SWIZZLES;

#define KS_ARITHMETIC(op, right)                                     \
  friend constexpr V operator op(V a, V b) {                         \
    return ks_generate<T, N>([&](int i) { return a[i] op(right); }); \
  }                                                                  \
  friend constexpr V& operator op##=(V & a, V b) { return a = a op b; }
#define KS_COMPARISON(op)                                                                      \
  friend constexpr Mask operator op(V a, V b) {                                                \
    return ks_generate<ks_signed<sizeof(T)>, N>([&](int i) { return a[i] op b[i] ? -1 : 0; }); \
  }
#define KS_UNARY(op)                                               \
  constexpr V operator op() const {                                \
    return ks_generate<T, N>([&](int i) { return op(*this)[i]; }); \
  }
  KS_ARITHMETIC(+, b[i]);
  KS_ARITHMETIC(-, b[i]);
  KS_ARITHMETIC(*, b[i]);
  KS_ARITHMETIC(/, b[i]);
  KS_ARITHMETIC(%, b[i]);
  KS_ARITHMETIC(&, b[i]);
  KS_ARITHMETIC(|, b[i]);
  KS_ARITHMETIC(^, b[i]);
  KS_ARITHMETIC(<<, b[i] & (8 * sizeof(T) - 1));
  KS_ARITHMETIC(>>, b[i] & (8 * sizeof(T) - 1));
  KS_COMPARISON(==);
  KS_COMPARISON(!=);
  KS_COMPARISON(<);
  KS_COMPARISON(>);
  KS_COMPARISON(<=);
  KS_COMPARISON(>=);
  KS_COMPARISON(&&);
  KS_COMPARISON(||);
  KS_UNARY(+);
  KS_UNARY(-);
  KS_UNARY(~);
  constexpr Mask operator!() const { return *this == V(0); }
  constexpr V& operator++() { return *this += 1; }
  constexpr V& operator--() { return *this -= 1; }
  constexpr V operator++(int) { return ++*this - 1; }
  constexpr V operator--(int) { return --*this + 1; }
};
