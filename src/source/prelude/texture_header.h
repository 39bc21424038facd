#ifndef KS_TEXTURE_HEADER
#define KS_TEXTURE_HEADER
// What stands before the texels of a texture in plain memory. The library and the kernels both include this.
typedef struct {
  int extent[3];    // Along x, y and z. Layers count as the axis after the last.
  int boundary[3];  // As in kernsmith::AddressMode.
  int is_linear, is_normalized;
  int is_float, is_signed, is_scaled;
  int channels, channel_bytes;
  int unused[11];
  int zeros[4];  // What a surface reads beyond its edge,
  int waste[4];  // and where it writes there.
} ks_texture_header;
#endif
