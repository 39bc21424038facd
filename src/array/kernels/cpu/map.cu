// An expression at `count` places, in rows along group 1 that are `width` long. A block takes `span` of them.
#define KS_PIECE 128

__global__ void ks_map(long long first, long long count, long long width, long long span, KS_PARAMETERS) {
  const long long start = (first + blockIdx.x) * span;
  long long row = start / width, column = start - row * width;
  for (int left = ks_at_most(count - start, (int)span); left > 0; ++row, column = 0) {
    const int run = ks_at_most(width - column, left);
    const ks_place line = KS_ALONG(1, KS_ALONG(0, ks_origin(), row), column);
    for (int done = 0; done < run; done += KS_PIECE) {
      const ks_place piece = KS_ALONG(1, line, done);
      const int some = ks_at_most(run - done, KS_PIECE);
      for (int k = 0; k < some; k += 16) KS_PREFETCH(KS_ALONG(1, piece, k));
      for (int k = 0; k < some; ++k) {
        const ks_place place = KS_ALONG(1, piece, k);
        KS_STORE(place, KS_VALUE(place));
      }
    }
    left -= run;
  }
}
