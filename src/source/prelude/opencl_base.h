#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

// @ KS_BEGIN* KS_THREADS
#define KS_BEGIN_ROW \
  if (get_global_id(0) >= ks_threads_x) return
#define KS_BEGIN \
  if (get_global_id(0) >= ks_threads_x || get_global_id(1) >= ks_threads_y || get_global_id(2) >= ks_threads_z) return
#define KS_THREADS(axis) \
  (size_t)((axis) == 0 ? ks_threads_x : (axis) == 1 ? ks_threads_y : (axis) == 2 ? ks_threads_z : 1)
