// An expression whose arrays are best read along group 1, of extent `height`, and whose target is best written along
// group 2, of extent `width`. Group 0 counts the planes. A block turns eight square tiles, each through a buffer, since
// rows that lie a power of two apart would push each other out of the cache.
#define KS_SIDE KS_ITEMS

__global__ void ks_transpose(long long first, long long tiles, long long height, long long width, KS_PARAMETERS) {
  const long long across = (width + KS_SIDE - 1) / KS_SIDE, down = (height + KS_SIDE - 1) / KS_SIDE;
  ks_value buffer[KS_SIDE][KS_SIDE + 1];
  for (long long tile = (first + blockIdx.x) * 8, end = tile + ks_at_most(tiles - tile, 8); tile < end; ++tile) {
    const long long band = tile / across, plane = band / down;
    const long long top = (band - plane * down) * KS_SIDE, left = (tile - band * across) * KS_SIDE;
    const int rows = ks_at_most(height - top, KS_SIDE), columns = ks_at_most(width - left, KS_SIDE);
    const ks_place corner = KS_ALONG(2, KS_ALONG(1, KS_ALONG(0, ks_origin(), plane), top), left);
    for (int column = 0; column < columns; ++column) {
      const ks_place line = KS_ALONG(2, corner, column);
      for (int row = 0; row < rows; ++row) buffer[column][row] = KS_VALUE(KS_ALONG(1, line, row));
    }
    for (int row = 0; row < rows; ++row) {
      const ks_place line = KS_ALONG(1, corner, row);
      for (int column = 0; column < columns; ++column) KS_STORE(KS_ALONG(2, line, column), buffer[column][row]);
    }
  }
}
