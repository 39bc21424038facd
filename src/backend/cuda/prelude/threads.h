#define KS_BASE
template <class T>
__device__ char ks_probe;

// @ __builtin_huge_val* __builtin_nanf
#define __builtin_huge_valf() (1.0f / 0.0f)
#define __builtin_huge_val() (1.0 / 0.0)
#define __builtin_nanf(payload) (-(0.0f / 0.0f))

// @ ks_extra_threads
// A kernel that runs on any block has no shared memory. A launch uses the size of its dynamic shared memory to say how
// many threads of the last blocks are past the end, so that the kernel's parameters stay as they were written.
// Where there are any, the sides of the block are powers of two, and the three counts are bit fields of those widths.
__device__ __forceinline__ unsigned ks_extra_threads() {
  unsigned packed;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(packed));
  return packed;
}

// @ KS_BEGIN
// One test with no branch in it, because each would add milliseconds to the compile.
__device__ __forceinline__ bool ks_is_past_the_end() {
  const unsigned extra = ks_extra_threads(), row = blockDim.x, plane = row * blockDim.y;
  return ((blockIdx.x + 1 == gridDim.x) & (threadIdx.x + (extra & (row - 1)) >= row)) |
         ((blockIdx.y + 1 == gridDim.y) & (threadIdx.y * row + (extra & (plane - 1)) >= plane)) |
         ((blockIdx.z + 1 == gridDim.z) & (threadIdx.z * plane + extra >= plane * blockDim.z));
}
#define KS_BEGIN \
  if (ks_is_past_the_end()) return

// @ KS_BEGIN_ROW
#define KS_BEGIN_ROW \
  if ((blockIdx.x + 1 == gridDim.x) & (threadIdx.x + ks_extra_threads() >= blockDim.x)) return

// @ KS_THREADS
__device__ __forceinline__ unsigned long KS_THREADS(unsigned axis) {
  const unsigned extra = ks_extra_threads();
  if (axis == 0) return (unsigned long)gridDim.x * blockDim.x - (extra & (blockDim.x - 1));
  if (axis == 1) return gridDim.y * blockDim.y - (extra / blockDim.x & (blockDim.y - 1));
  return axis == 2 ? gridDim.z * blockDim.z - extra / (blockDim.x * blockDim.y) : 1;
}

// @ ks_dynamic_shared
extern __shared__ __align__(128) char ks_shared_bytes[];
__device__ __forceinline__ char* ks_dynamic_shared() { return ks_shared_bytes; }

// @ __shfl __shfl_up __shfl_down __shfl_xor __ballot __any __all
// Removed with Volta. On the lanes that are active they do what they always did.
#define __shfl(...) __shfl_sync(__activemask(), __VA_ARGS__)
#define __shfl_up(...) __shfl_up_sync(__activemask(), __VA_ARGS__)
#define __shfl_down(...) __shfl_down_sync(__activemask(), __VA_ARGS__)
#define __shfl_xor(...) __shfl_xor_sync(__activemask(), __VA_ARGS__)
#define __ballot(predicate) __ballot_sync(__activemask(), predicate)
#define __any(predicate) __any_sync(__activemask(), predicate)
#define __all(predicate) __all_sync(__activemask(), predicate)

// @ ks_half_bits ks_half_value
__device__ __forceinline__ unsigned short ks_half_bits(float x) {
  unsigned short bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
}
__device__ __forceinline__ unsigned short ks_half_bits(double x) {
  unsigned short bits;
  asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(x));
  return bits;
}
__device__ __forceinline__ float ks_half_value(unsigned short bits) {
  float x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
  return x;
}
