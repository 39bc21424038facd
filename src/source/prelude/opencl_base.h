#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

// @ KS_EXPOSE
// PoCL's optimizer assumes that a barrier cannot change a local variable whose address is never stored, and then loses
// other threads' writes to it. This stores the address, on a path that never runs.
#define KS_EXPOSE(variable)                                       \
  if (get_local_size(0) == 0) {                                   \
    __local void* volatile ks_exposed = (__local void*)&variable; \
  }

// @ KS_BEGIN* KS_THREADS
#define KS_BEGIN_ROW \
  if (get_global_id(0) >= ks_threads_x) return
#define KS_BEGIN \
  if (get_global_id(0) >= ks_threads_x || get_global_id(1) >= ks_threads_y || get_global_id(2) >= ks_threads_z) return
#define KS_THREADS(axis) \
  (size_t)((axis) == 0 ? ks_threads_x : (axis) == 1 ? ks_threads_y : (axis) == 2 ? ks_threads_z : 1)
