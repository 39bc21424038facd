// Folds `lines` lines of `length` elements, each in `parts` parts of `span`. A block does `bundle` of the `jobs`. With
// one part the results are stored, and otherwise the totals go to `to`, which a later launch that is `merging` reads as
// `from`. The totals of an inner loop are independent, so that it vectorizes without being reordered.
//
// One stream from memory does not keep a core busy, so elements that lie far apart are taken together.
#define KS_TERM(row, k, index) ks_lift(KS_VALUE(KS_ALONG(2, row, k)), index)

#if KS_ACROSS
// A job is one part of up to KS_COLUMNS lines, which are neighbors along group 2.
#define KS_COLUMNS 1024

__global__ void ks_reduce(long long first, long long jobs, int bundle, long long lines, long long length,
                          long long width, long long span, long long parts, int merging, const void* from, void* to,
                          long long count, KS_PARAMETERS) {
  const long long bands = (width + KS_COLUMNS - 1) / KS_COLUMNS;
  ks_total totals[KS_COLUMNS];
  for (long long job = (first + blockIdx.x) * bundle, last = job + ks_at_most(jobs - job, bundle); job < last; ++job) {
    const long long column = job % bands * KS_COLUMNS, part = job / bands % parts, row = job / bands / parts;
    const long long line = row * width + column, end = part * span + ks_at_most(length - part * span, (int)span);
    const int columns = ks_at_most(width - column, KS_COLUMNS);
    const ks_place start = KS_ALONG(2, KS_ALONG(0, ks_origin(), row), column);
    for (int k = 0; k < columns; ++k) totals[k] = ks_neutral();
    long long index = part * span;
    for (; merging && index < end; ++index) {
      for (int k = 0; k < columns; ++k)
        totals[k] = ks_combine(totals[k], ((const ks_total*)from)[index * lines + line + k]);
    }
    const long long quarter = (end - index) / 4;
    for (const long long stop = index + quarter; index < stop; ++index) {
      const long long b = index + quarter, c = b + quarter, d = c + quarter;
      const ks_place row_a = KS_ALONG(1, start, index), row_b = KS_ALONG(1, start, b);
      const ks_place row_c = KS_ALONG(1, start, c), row_d = KS_ALONG(1, start, d);
      for (int k = 0; k < columns; ++k) {
        totals[k] = ks_combine(totals[k], ks_combine(ks_combine(KS_TERM(row_a, k, index), KS_TERM(row_b, k, b)),
                                                     ks_combine(KS_TERM(row_c, k, c), KS_TERM(row_d, k, d))));
      }
    }
    for (index += 3 * quarter; index < end; ++index) {
      const ks_place left_over = KS_ALONG(1, start, index);
      for (int k = 0; k < columns; ++k) totals[k] = ks_combine(totals[k], KS_TERM(left_over, k, index));
    }
    for (int k = 0; k < columns; ++k) {
      if (parts == 1) KS_STORE(KS_ALONG(2, start, k), ks_finish(totals[k], count));
      if (parts > 1) ((ks_total*)to)[part * lines + line + k] = totals[k];
    }
  }
}
#else
// A job is one part of one line, which runs through rows along group 2 that are `width` long.
#define KS_LANES 32

__global__ void ks_reduce(long long first, long long jobs, int bundle, long long lines, long long length,
                          long long width, long long span, long long parts, int merging, const void* from, void* to,
                          long long count, KS_PARAMETERS) {
  ks_total totals[KS_LANES];
  for (long long job = (first + blockIdx.x) * bundle, last = job + ks_at_most(jobs - job, bundle); job < last; ++job) {
    const long long line = parts == 1 ? job : job / parts;
    long long index = (job - line * parts) * span;
    int left = ks_at_most(length - index, (int)span);
    const ks_place start = KS_ALONG(0, ks_origin(), line);
    ks_total total = ks_neutral();
    for (; merging && left > 0; --left, ++index)
      total = ks_combine(total, ((const ks_total*)from)[line * length + index]);
    for (long long row = index < width || left == 0 ? 0 : index / width; left > 0; ++row) {
      const int run = ks_at_most((row + 1) * width - index, left), whole = run - run % (2 * KS_LANES);
      const ks_place place = KS_ALONG(2, KS_ALONG(1, start, row), index - row * width);
      if (whole > 0) {
        for (int k = 0; k < KS_LANES; ++k) totals[k] = ks_neutral();
        const long long half = whole / 2;
        for (long long done = 0; done < half; done += KS_LANES) {
          for (int k = 0; k < KS_LANES; k += 16) {
            KS_PREFETCH(KS_ALONG(2, place, done + k));
            KS_PREFETCH(KS_ALONG(2, place, half + done + k));
          }
          for (int k = 0; k < KS_LANES; ++k) {
            const long long a = done + k, b = a + half;
            totals[k] = ks_combine(totals[k], ks_combine(KS_TERM(place, a, index + a), KS_TERM(place, b, index + b)));
          }
        }
        for (int reach = KS_LANES / 2; reach > 0; reach /= 2) {
          for (int k = 0; k < reach; ++k) totals[k] = ks_combine(totals[k], totals[k + reach]);
        }
        total = ks_combine(total, totals[0]);
      }
      for (int k = whole; k < run; ++k) total = ks_combine(total, KS_TERM(place, k, index + k));
      index += run;
      left -= run;
    }
    if (parts == 1) KS_STORE(start, ks_finish(total, count));
    if (parts > 1) ((ks_total*)to)[job] = total;
  }
}
#endif
