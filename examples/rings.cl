// Draws rings that get closer towards the edge: an image on which a blur is easy to see.
__kernel void rings(__global uchar* image) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  const int2 size = (int2)(get_global_size(0), get_global_size(1));
  const float2 offset = convert_float2(at - size / 2);
  image[at.y * size.x + at.x] = convert_uchar_sat_rte(127.5f + 127.5f * cospi(dot(offset, offset) / (2 * size.x)));
}
