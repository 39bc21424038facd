// How a kernel reaches the generated functions; see fusion.hpp.
#define KS_ALONG(group, place, index) ks_along##group(place, index, KS_ARGUMENTS)
#define KS_LOAD(place) ks_load(place, KS_ARGUMENTS)
#define KS_COMPUTE(loaded) ks_compute(loaded, KS_ARGUMENTS)
#define KS_STORE(place, result) ks_store(place, result, KS_ARGUMENTS)
#define KS_VALUE(place) KS_COMPUTE(KS_LOAD(place))

__device__ inline ks_place ks_origin() {
  ks_place place = {0};
  return place;
}

// `count`, but at most `most`.
__device__ inline int ks_at_most(long long count, int most) { return count < most ? (int)count : most; }
