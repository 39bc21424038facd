// How a run stands: it waits for one of two kernels, or has ended with a Status.
#define KS_WAITS (-2)
#define KS_WAITS_STIFF (-1)
#define KS_OK 0
#define KS_NOT_FINITE 1
#define KS_STEP_TOO_SMALL 2
#define KS_TOO_MANY_STEPS 3
#define KS_ENDLESS_EVENTS 4
#define KS_CONSTRAINT_BROKEN 5
#define KS_NEGATIVE_RATE 6
#define KS_BAD_COUNT 7

// What random numbers are for, so that no two uses share any.
#define KS_FOR_INPUTS 0u
#define KS_FOR_NOISE 1u
#define KS_FOR_TIES 2u

__device__ __forceinline__ ks_words ks_draw(unsigned long long seed, unsigned purpose, long long run, long long step,
                                            int which) {
  return ks_philox((unsigned)run, (unsigned)(run >> 32) | (unsigned)which << 8, (unsigned)step,
                   (unsigned)(step >> 32) | purpose << 30, (unsigned)seed, (unsigned)(seed >> 32));
}
