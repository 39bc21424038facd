// @ min max
// CUDA finds min and max of a 64-bit index and an int ambiguous.
template <class A, class B>
struct ks_wider {};
template <>
struct ks_wider<long long, int> {
  typedef long long type;
};
template <>
struct ks_wider<int, long long> : ks_wider<long long, int> {};
template <class A, class B, class = typename ks_wider<A, B>::type>
long long min(A a, B b) {
  return a < b ? a : b;
}
template <class A, class B, class = typename ks_wider<A, B>::type>
long long max(A a, B b) {
  return a > b ? a : b;
}
