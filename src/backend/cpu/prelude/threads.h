// Where a thread is, and what CUDA's keywords mean on the host. The indices are file-local, so that in a loop over
// threads the compiler sees through them.
#define __global__ inline
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __forceinline__
#define __grid_constant__
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define __align__(n) __attribute__((aligned(n)))
#define __builtin_assume(condition) ((void)0)
#define KS_BASE ks_device
#define KS_FUNCTION inline
#define KS_VECTOR(name) name
#define KS_IF_DOUBLE(...) __VA_ARGS__
typedef double ks_wide;

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};
static thread_local uint3 threadIdx, blockIdx;
static thread_local dim3 blockDim, gridDim;
static thread_local unsigned long ks_threads[3];
constexpr int warpSize = 32;

// The loop over threads ends at the last one, so a kernel has nothing to test.
#define KS_BEGIN
#define KS_BEGIN_ROW
#define KS_THREADS(axis) ((unsigned)(axis) < 3 ? ks_threads[axis] : 1)

// A kernel runs as written, or only up to the end of its guards, or with its guards known to hold.
enum ks_pass { ks_as_written, ks_up_to_guards, ks_past_guards };
static thread_local ks_pass ks_mode;
// If the guards are known to hold on an interval of threads, those between two that stay also do.
enum ks_guard_result { ks_left, ks_stayed, ks_stayed_in_interval };
static thread_local ks_guard_result ks_outcome;
#define KS_LEAVES(...) (ks_mode != ks_past_guards && (__VA_ARGS__))
#define KS_STAYS(on_interval) \
  if (ks_mode == ks_up_to_guards) return (void)(ks_outcome = on_interval ? ks_stayed_in_interval : ks_stayed)
// Past the guards, the loop's counter is the index along x in the whole grid. A compiler does not see that for itself
// once the parts of the index are widened, and would not vectorize.
static thread_local int ks_column;
#define KS_COLUMN(...) (ks_mode == ks_past_guards ? (decltype(__VA_ARGS__))ks_column : (__VA_ARGS__))

// @ ks_dynamic_shared
struct ks_dynamic_shared {
  template <class T>
  operator T*() const {
    return (T*)ks_host->dynamic_shared();
  }
};

// @ ks_fault assert __trap __brkpt
[[noreturn]] inline void ks_fault(const char* cause) {
  ks_host->fault(cause);
  __builtin_trap();
}
inline void __trap() { ks_fault("it called __trap()"); }
#define KS_TEXT(x) #x
#define KS_LINE(x) KS_TEXT(x)
#undef assert
#define assert(...) \
  ((__VA_ARGS__) ? (void)0 : ks_fault("the assertion '" #__VA_ARGS__ "' failed at " __FILE__ ":" KS_LINE(__LINE__)))

// @ ks_barrier __syncthreads*
// Other fibers run in between, and set the index for themselves.
inline unsigned ks_barrier(bool vote) {
  const uint3 self = threadIdx;
  const unsigned votes = ks_host->barrier(vote);
  threadIdx = self;
  return votes;
}
inline void __syncthreads() { ks_barrier(false); }
inline int __syncthreads_count(int predicate) { return ks_barrier(predicate) & 0xffff; }
inline int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }
inline int __syncthreads_and(int predicate) { return __syncthreads_count(!predicate) == 0; }

// @ __threadfence* __nanosleep
inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_system() { __threadfence(); }
inline void __threadfence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
inline void __nanosleep(unsigned) { __threadfence(); }

// @ __ldg __ldca __ldcg __ldcs __ldcv __ldlu __stcg __stcs __stwb __stwt
template <class T>
T __ldg(const T* p) {
  return *p;
}
template <class T, class V>
void __stwb(T* p, V value) {
  *p = value;
}
#define __ldca __ldg
#define __ldcg __ldg
#define __ldcs __ldg
#define __ldcv __ldg
#define __ldlu __ldg
#define __stcg __stwb
#define __stcs __stwb
#define __stwt __stwb

// @ clock clock64 clock_t
// Nanoseconds stand in for cycles.
int ks_read_clock(int, long*) noexcept __asm__("clock_gettime");
typedef long clock_t;
inline long long clock64() {
  long time[2];
  ks_read_clock(1, time);
  return time[0] * 1000000000 + time[1];
}
inline long clock() { return clock64(); }
