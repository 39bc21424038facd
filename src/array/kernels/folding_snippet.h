// Stands in for a Fusion and a Fold around a user's code, which defines ks_map, ks_combine and ks_neutral. There is one
// line of elements, so a place is an index.
typedef long long ks_place;
typedef ks_value ks_loaded;
typedef ks_value ks_result;
typedef ks_value ks_total;
#define ks_origin() 0ll
#define KS_ALONG(group, place, index) ((place) + (index))
#define KS_LOAD(place) ks_map(place, KS_ARGUMENTS)
#define KS_COMPUTE(loaded) (loaded)
#define KS_VALUE KS_LOAD
#define KS_PREFETCH(place)
#define KS_STORE(place, result) ks_target[place] = (result)
#define ks_lift(value, index) (value)
#define ks_finish(total, count) (total)

__device__ inline int ks_at_most(long long count, int most) { return count < most ? (int)count : most; }
