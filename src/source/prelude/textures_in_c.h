// CUDA's texture and surface functions in OpenCL C, as textures/calls.cpp writes them. A handle is a buffer.
#define KS_HEADER(handle) ((__global ks_texture_header*)(handle))
#define KS_TYPE_OF(value) __typeof__(((void)0, value))

// @ ks_sample*
#define ks_sample(handle, x, y, z, form, T)                                                        \
  ({                                                                                               \
    union {                                                                                        \
      ks_texel from;                                                                               \
      T to;                                                                                        \
    } ks_both;                                                                                     \
    ks_both.from = form == 5 ? ks_sample_index(KS_HEADER(handle), (long)(x), sizeof(T))            \
                             : ks_sample_in_software(KS_HEADER(handle), form, x, y, z, sizeof(T)); \
    ks_both.to;                                                                                    \
  })
#define ks_sample_into(to, handle, x, y, z, form) (*(to) = ks_sample(handle, x, y, z, form, KS_TYPE_OF(*(to))))

// @ ks_surface*
// A kernel cannot stop its launch here, so a fault is printed.
static inline __global void* ks_surface_or_report(__global ks_texture_header* header, long x, long y, long z, int mode,
                                                  int size, bool writes) {
  __global void* place = ks_surface_place(header, x, y, z, mode, size, writes);
  if (!place && atomic_inc(header->unused) == 0) printf(KS_SURFACE_FAULT "\n");
  return place ? place : (__global void*)(writes ? header->waste : header->zeros);
}
#define KS_SURFACE(handle, x, y, z, mode, T, writes) \
  (*(__global T*)ks_surface_or_report(KS_HEADER(handle), x, y, z, mode, sizeof(T), writes))
#define ks_surface_read(handle, x, y, z, mode, form, T) KS_SURFACE(handle, x, y, z, mode, T, false)
#define ks_surface_read_into(to, handle, x, y, z, mode, form) \
  (*(to) = KS_SURFACE(handle, x, y, z, mode, KS_TYPE_OF(*(to)), false))
#define ks_surface_write(value, handle, x, y, z, mode, form) \
  (KS_SURFACE(handle, x, y, z, mode, KS_TYPE_OF(value), true) = (value))
