// The KS_PACK numbers that one load of 16 bytes brings.
#if KS_DOUBLE
#define KS_PACK 2
typedef double2 ks_pack_t;
#define KS_SPREAD(to, pack) (to)[0] = (pack).x, (to)[1] = (pack).y
#else
#define KS_PACK 4
typedef float4 ks_pack_t;
#define KS_SPREAD(to, pack) (to)[0] = (pack).x, (to)[1] = (pack).y, (to)[2] = (pack).z, (to)[3] = (pack).w
#endif
