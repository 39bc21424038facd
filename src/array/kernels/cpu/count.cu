// Counts how often the expression, at `count` places along group 0, has each value below `bins`. A block takes `span`
// places, and has a row of `counts` to itself, whose last number counts the values outside.
#define KS_BATCH 256

__global__ void ks_count(long long first, long long count, long long span, long long bins, unsigned long long* counts,
                         KS_PARAMETERS) {
  unsigned long long* table = counts + (first + blockIdx.x) * (bins + 1);
  long long index = (first + blockIdx.x) * span;
  for (const long long end = index + span < count ? index + span : count; index < end; index += KS_BATCH) {
    // The values come first, since a loop that also counts does not vectorize.
    unsigned long long values[KS_BATCH];
    const int batch = ks_at_most(end - index, KS_BATCH);
    for (int k = 0; k < batch; ++k) values[k] = (unsigned long long)KS_VALUE(KS_ALONG(0, ks_origin(), index + k));
    for (int k = 0; k < batch; ++k) ++table[values[k] < (unsigned long long)bins ? values[k] : bins];
  }
}
