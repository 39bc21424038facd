// How a kernel reaches the generated functions; see fusion.hpp.
#define KS_ALONG(group, place, index) ks_along##group(place, index, KS_ARGUMENTS)
#define KS_LOAD(place) ks_load(place, KS_ARGUMENTS)
#define KS_COMPUTE(loaded) ks_compute(loaded, KS_ARGUMENTS)
#define KS_STORE(place, result) ks_store(place, result, KS_ARGUMENTS)
#define KS_VALUE(place) KS_COMPUTE(KS_LOAD(place))

#define KS_PREFETCH(place) ks_prefetch(place, KS_ARGUMENTS)
#ifdef KS_ON_CPU
// The processor's own prefetching stops at each page, and falls behind where a loop calls the math library.
#define KS_TOUCH(element, writes) __builtin_prefetch((const char*)(element) + 4096, writes, 2)
#else
#define KS_TOUCH(element, writes)
#endif

__device__ inline ks_place ks_origin() {
  ks_place place = {0};
  return place;
}

// `count`, but at most `most`.
__device__ inline int ks_at_most(long long count, int most) { return count < most ? (int)count : most; }
