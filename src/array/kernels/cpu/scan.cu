// Scans `lines` lines of `length` elements, each in `parts` parts of `span`. With several parts, a launch that is not
// `storing` leaves the total of each in `carries`, ks_scan_carries scans those, and a second launch starts from them.
// A block does `bundle` of the `jobs`, each one part of up to KS_COLUMNS lines that are neighbors along group 2.
#define KS_COLUMNS (KS_ACROSS ? 1024 : 1)

__global__ void ks_scan_parts(long long first, long long jobs, int bundle, long long lines, long long length,
                              long long width, long long span, long long parts, int storing, int exclusive,
                              void* carries, KS_PARAMETERS) {
  const long long bands = (width + KS_COLUMNS - 1) / KS_COLUMNS;
  ks_total totals[KS_COLUMNS];
  for (long long job = (first + blockIdx.x) * bundle, last = job + ks_at_most(jobs - job, bundle); job < last; ++job) {
    const long long column = job % bands * KS_COLUMNS, part = job / bands % parts, row = job / bands / parts;
    const long long slot = part * lines + row * width + column,
                    end = part * span + span < length ? part * span + span : length;
    const int columns = KS_ACROSS ? ks_at_most(width - column, KS_COLUMNS) : 1;
    const ks_place start = KS_ALONG(2, KS_ALONG(0, ks_origin(), row), column);
    for (int k = 0; k < columns; ++k)
      totals[k] = storing && part > 0 ? ((ks_total*)carries)[slot - lines + k] : ks_neutral();
    for (long long index = part * span; index < end; ++index) {
      const ks_place line = KS_ALONG(1, start, index);
      for (int k = 0; k < columns; ++k) {
        const ks_place place = KS_ALONG(2, line, k);
        const ks_total before = totals[k];
        totals[k] = ks_combine(before, ks_lift(KS_VALUE(place), 0));
        if (storing) KS_STORE(place, ks_finish(exclusive ? before : totals[k], 1));
      }
    }
    for (int k = 0; !storing && k < columns; ++k) ((ks_total*)carries)[slot + k] = totals[k];
  }
}

// One block for every KS_BLOCK lines.
__global__ void ks_scan_carries(long long first, long long lines, long long parts, void* carries) {
  const long long line = (first + blockIdx.x) * KS_BLOCK;
  for (long long part = 1; part < parts; ++part) {
    ks_total* at = (ks_total*)carries + part * lines + line;
    for (int k = 0; k < ks_at_most(lines - line, KS_BLOCK); ++k) at[k] = ks_combine(at[k - lines], at[k]);
  }
}
