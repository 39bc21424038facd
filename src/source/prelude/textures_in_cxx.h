// CUDA's texture and surface functions in C++, as textures/calls.cpp writes them. A handle is the hardware's, or with
// its highest bit set the address of a header.
#if !KS_HAS_HARDWARE
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;
#endif
#define KS_HEADER(handle) ((ks_texture_header*)((handle) << 1 >> 1))
#define KS_IN_HARDWARE(handle) (!KS_MIXES_SAMPLERS || (handle) >> 63 == 0)

template <class To, class From>
To ks_same_bytes(const From& from) {
  static_assert(sizeof(To) <= 16 && (sizeof(To) & (sizeof(To) - 1)) == 0, "a texel has 1, 2, 4, 8 or 16 bytes");
  To to;
  memcpy((void*)&to, &from, sizeof to);
  return to;
}

// The hardware has no wider channels than 32 bits, and moves all else as words.
#define KS_WORDS_FOR(size, T)   \
  template <>                   \
  struct ks_texel_words<size> { \
    typedef T type;             \
  }
template <int Size>
struct ks_texel_words;
#define KS_ALL_WORDS               \
  KS_WORDS_FOR(1, unsigned char);  \
  KS_WORDS_FOR(2, unsigned short); \
  KS_WORDS_FOR(4, unsigned);       \
  KS_WORDS_FOR(8, uint2);          \
  KS_WORDS_FOR(16, uint4)
KS_ALL_WORDS;

// @ ks_sample*
// The numbers are those of probe.h for float32 and the integers of up to 32 bits.
template <class T, int Code = (int)(ks_numbers<T>::code >> 40 & 255),
          bool = (Code >= 2 && Code <= 4) || (Code >= 6 && Code <= 8) || Code == 11>
struct ks_hardware_texel {
  typedef T type;
};
template <class T, int Code>
struct ks_hardware_texel<T, Code, false> : ks_texel_words<sizeof(T)> {};

template <int Form, class T, class X>
T ks_sample(cudaTextureObject_t handle, X x, float y, float z) {
  if constexpr (Form == 5) return ks_same_bytes<T>(ks_sample_index(KS_HEADER(handle), (long)x, sizeof(T)));
#if KS_HAS_HARDWARE
  typedef typename ks_hardware_texel<T>::type Texel;
  if (KS_IN_HARDWARE(handle)) {
    if constexpr (Form == 0) return ks_same_bytes<T>(tex1D<Texel>(handle, x));
    if constexpr (Form == 1) return ks_same_bytes<T>(tex2D<Texel>(handle, x, y));
    if constexpr (Form == 2) return ks_same_bytes<T>(tex3D<Texel>(handle, x, y, z));
    if constexpr (Form == 3) return ks_same_bytes<T>(tex1DLayered<Texel>(handle, x, (int)y));
    if constexpr (Form == 4) return ks_same_bytes<T>(tex2DLayered<Texel>(handle, x, y, (int)z));
  }
#endif
  return ks_same_bytes<T>(ks_sample_in_software(KS_HEADER(handle), Form, x, y, z, sizeof(T)));
}

template <int Form, class T, class X>
void ks_sample_into(T* to, cudaTextureObject_t handle, X x, float y, float z) {
  *to = ks_sample<Form, T>(handle, x, y, z);
}

// @ ks_surface*
inline void* ks_surface_or_fault(cudaSurfaceObject_t handle, long x, long y, long z, int mode, int size, bool writes) {
  void* place = ks_surface_place(KS_HEADER(handle), x, y, z, mode, size, writes);
#if KS_HAS_HARDWARE
  if (!place) __trap();
#else
  if (!place) ks_fault(KS_SURFACE_FAULT);
#endif
  return place;
}

template <int Form, class T>
T ks_surface_read(cudaSurfaceObject_t handle, long x, long y, long z, cudaSurfaceBoundaryMode mode) {
  typedef typename ks_texel_words<sizeof(T)>::type Words;
#if KS_HAS_HARDWARE
  if (KS_IN_HARDWARE(handle)) {
    if constexpr (Form == 0) return ks_same_bytes<T>(surf1Dread<Words>(handle, x, mode));
    if constexpr (Form == 1) return ks_same_bytes<T>(surf2Dread<Words>(handle, x, y, mode));
    if constexpr (Form == 2) return ks_same_bytes<T>(surf3Dread<Words>(handle, x, y, z, mode));
    if constexpr (Form == 3) return ks_same_bytes<T>(surf1DLayeredread<Words>(handle, x, y, mode));
    if constexpr (Form == 4) return ks_same_bytes<T>(surf2DLayeredread<Words>(handle, x, y, z, mode));
  }
#endif
  return ks_same_bytes<T>(*(Words*)ks_surface_or_fault(handle, x, y, z, mode, sizeof(T), false));
}

template <int Form, class T>
void ks_surface_read_into(T* to, cudaSurfaceObject_t handle, long x, long y, long z, cudaSurfaceBoundaryMode mode) {
  *to = ks_surface_read<Form, T>(handle, x, y, z, mode);
}

template <int Form, class T>
void ks_surface_write(T value, cudaSurfaceObject_t handle, long x, long y, long z, cudaSurfaceBoundaryMode mode) {
  typedef typename ks_texel_words<sizeof(T)>::type Words;
  const Words words = ks_same_bytes<Words>(value);
#if KS_HAS_HARDWARE
  if (KS_IN_HARDWARE(handle)) {
    if constexpr (Form == 0) surf1Dwrite(words, handle, x, mode);
    if constexpr (Form == 1) surf2Dwrite(words, handle, x, y, mode);
    if constexpr (Form == 2) surf3Dwrite(words, handle, x, y, z, mode);
    if constexpr (Form == 3) surf1DLayeredwrite(words, handle, x, y, mode);
    if constexpr (Form == 4) surf2DLayeredwrite(words, handle, x, y, z, mode);
    return;
  }
#endif
  *(Words*)ks_surface_or_fault(handle, x, y, z, mode, sizeof(T), true) = words;
}
