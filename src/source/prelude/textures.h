// The software sampler, in the C that every target compiles. The forms of a call are numbered as in textures/calls.hpp.
#ifdef __OPENCL_C_VERSION__
#define KS_TEXELS __global
#else
#define KS_TEXELS
#endif
#if defined(__OPENCL_C_VERSION__) && !defined(cl_khr_fp64)
typedef float ks_widest_texel;
#else
typedef double ks_widest_texel;
#endif
#if !KS_HAS_HARDWARE
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
#endif
#define KS_DIMENSIONS(form) ((form) == 5 ? 1 : (form) % 3 + 1)

// @ ks_sample*
// The bytes of what a fetch gives.
typedef union {
  unsigned char bytes[16];
  unsigned short shorts[8];
  unsigned words[4];
  float floats[4];
  ks_widest_texel doubles[2];
} ks_texel;

// The texel that stands for the one at `index`; -1 beyond a border.
static inline long ks_texel_index(long index, int extent, int boundary) {
  if (index >= 0 && index < extent) return index;
  if (boundary == 1 || boundary == 3) return boundary == 3 ? -1 : index < 0 ? 0 : extent - 1;
  const long period = boundary == 0 ? extent : 2L * extent, rest = (index % period + period) % period;
  return rest < extent ? rest : period - 1 - rest;
}

static inline float ks_channel(KS_TEXELS const ks_texture_header* header, long at) {
  KS_TEXELS const unsigned char* texels = (KS_TEXELS const unsigned char*)(header + 1);
  if (header->channel_bytes == 4) return ((KS_TEXELS const float*)texels)[at];
  const unsigned short bits = header->channel_bytes == 2 ? ((KS_TEXELS const unsigned short*)texels)[at] : texels[at];
  if (header->is_float) return ks_half_value(bits);
  if (!header->is_signed) return bits / (header->channel_bytes == 2 ? 65535.0f : 255.0f);
  const float value = header->channel_bytes == 2 ? (short)bits / 32767.0f : (signed char)bits / 127.0f;
  return value < -1 ? -1 : value;
}

// A texel as it is, or as floats if it is scaled or half; zeros for -1. `size` is how many of the bytes are wanted.
static inline ks_texel ks_one_texel(KS_TEXELS const ks_texture_header* header, long at, int size) {
  ks_texel texel;
  texel.words[0] = texel.words[1] = texel.words[2] = texel.words[3] = 0;
  const int bytes = header->channels * header->channel_bytes;
  KS_TEXELS const unsigned char* from = (KS_TEXELS const unsigned char*)(header + 1) + at * bytes;
  const bool converts = header->is_scaled || (header->is_float && header->channel_bytes == 2);
  if (at < 0) return texel;
  if (!converts && bytes == 1) texel.words[0] = *from;
  if (!converts && bytes == 2) texel.words[0] = *(KS_TEXELS const unsigned short*)from;
  for (int k = 0; k < (size + 3) / 4; ++k) {
    if (converts && k < header->channels) texel.floats[k] = ks_channel(header, at * header->channels + k);
    if (!converts && 4 * k + 4 <= bytes) texel.words[k] = ((KS_TEXELS const unsigned*)from)[k];
  }
  return texel;
}

static inline ks_texel ks_sample_index(KS_TEXELS const ks_texture_header* header, long index, int size) {
  return ks_one_texel(header, index < header->extent[0] ? index : -1, size);
}

static inline ks_texel ks_sample_in_software(KS_TEXELS const ks_texture_header* header, int form, float x, float y,
                                             float z, int size) {
  const float given[3] = {x, y, z};
  long lower[3], upper[3];
  ks_widest_texel shares[3];
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_layer = axis >= KS_DIMENSIONS(form), blends = header->is_linear && !is_layer;
    const int extent = header->extent[axis], boundary = is_layer ? 1 : header->boundary[axis];
    const float scaled = header->is_normalized && !is_layer ? given[axis] * extent : given[axis];
    const float place = scaled > -1e18f ? (scaled < 1e18f ? scaled : 1e18f)
                        : scaled < 0    ? -1e18f
                                        : 0,
                whole = floorf(place);
    // The half is taken off the fraction, where that is exact.
    const ks_widest_texel past =
        header->channel_bytes == 8 ? (ks_widest_texel)place - whole - 0.5f : place - whole - 0.5f;
    const long first = (long)whole - (blends && past < 0 ? 1 : 0);
    shares[axis] = !blends ? 0 : past < 0 ? past + 1 : past;
    lower[axis] = ks_texel_index(first, extent, boundary);
    upper[axis] = blends ? ks_texel_index(first + 1, extent, boundary) : lower[axis];
  }
  ks_texel sum = ks_one_texel(header, -1, size);
  for (int corner = 0; corner < 1 << KS_DIMENSIONS(form); ++corner) {
    long at = 0;
    ks_widest_texel weight = 1;
    for (int axis = 2; axis >= 0; --axis) {
      const long index = corner >> axis & 1 ? upper[axis] : lower[axis];
      at = at < 0 || index < 0 ? -1 : at * header->extent[axis] + index;
      weight *= corner >> axis & 1 ? shares[axis] : 1 - shares[axis];
    }
    // A texel that does not count is not read, since it may be infinite.
    const ks_texel texel = ks_one_texel(header, weight != 0 ? at : -1, size);
    if (!header->is_linear) return texel;
    for (int k = 0; k < size / 8 && header->channel_bytes == 8; ++k) sum.doubles[k] += weight * texel.doubles[k];
    for (int k = 0; k < size / 4 && header->channel_bytes != 8; ++k) sum.floats[k] += (float)weight * texel.floats[k];
  }
  return sum;
}

// @ ks_surface*
// Where `size` bytes are that start `x` bytes into a row. Null outside, unless the mode gives a place.
static inline KS_TEXELS void* ks_surface_place(KS_TEXELS ks_texture_header* header, long x, long y, long z, int mode,
                                               int size, bool writes) {
  const long row = (long)header->extent[0] * header->channels * header->channel_bytes;
  if (mode == cudaBoundaryModeClamp) {
    x = x < 0 ? 0 : x + size > row ? row - size : x;
    y = y < 0 ? 0 : y < header->extent[1] ? y : header->extent[1] - 1;
    z = z < 0 ? 0 : z < header->extent[2] ? z : header->extent[2] - 1;
  }
  if (x % size != 0 && (mode != cudaBoundaryModeZero || (x >= 0 && x < row))) return 0;
  if (x >= 0 && x + size <= row && y >= 0 && y < header->extent[1] && z >= 0 && z < header->extent[2])
    return (KS_TEXELS unsigned char*)(header + 1) + (z * header->extent[1] + y) * row + x;
  return mode == cudaBoundaryModeTrap ? 0 : writes ? header->waste : header->zeros;
}
#define KS_SURFACE_FAULT \
  "a surface was accessed outside its extent, or at an x that is not a multiple of the texel's bytes"
