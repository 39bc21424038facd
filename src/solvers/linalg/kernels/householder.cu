// QR by reflections. The rows of a matrix are cut into chunks, and a team factors one. Reflection k leaves its vector
// below the diagonal of column k; `heads` has that vector's first entry, and -2 over its squared length. A team's
// threads are `across` columns of `reals` by KS_TEAM / across rows. Rows are padded, so that lanes may overshoot.
#if KS_DOUBLE
#define KS_NOTHING 0x1p-600
#else
#define KS_NOTHING 0x1p-100f
#endif

// Over the rows below k, the sum of vector * column, for each of the column's threads.
__device__ __forceinline__ reals ks_sum_below(const real* vector, int pitch, const real* column, int column_pitch,
                                              int k, int rows, int across, reals* scratch) {
  reals sum = ks_all(0);
#pragma unroll 8
  for (long long i = k + 1 + KS_LANE / across; i < rows; i += KS_TEAM / across)
    sum += vector[i * pitch] * *(const reals*)(column + i * column_pitch);
#if KS_GPU
  scratch[KS_LANE] = sum;
  __syncthreads();
  sum = 0;
  for (int at = KS_LANE % across; at < KS_TEAM; at += across) sum += scratch[at];
  __syncthreads();
#endif
  return sum;
}

__device__ __forceinline__ void ks_reflect(const real* vector, int pitch, real head, real factor, real* column,
                                           int column_pitch, bool is_wanted, int k, int rows, int across,
                                           reals* scratch) {
  reals* top = (reals*)(column + (long long)k * column_pitch);
  const reals old = *top;
  const reals amount =
      factor * (head * old + ks_sum_below(vector, pitch, column, column_pitch, k, rows, across, scratch));
  if (is_wanted) {
    if (KS_LANE < across) *top = old + amount * head;
#pragma unroll 8
    for (long long i = k + 1 + KS_LANE / across; i < rows; i += KS_TEAM / across)
      *(reals*)(column + i * column_pitch) += amount * vector[i * pitch];
  }
  KS_MEET();
}

// The triangles are stacked in `r`, which starts as zeros.
__global__ void ks_factor(real* work, real* heads, real* r, long long first, long long m, int n, int pitch,
                          long long chunks, int across, int start, int stop) {
  KS_TEAM_MEMORY reals scratch[KS_TEAM];
  const long long team = first + KS_TEAM_INDEX, chunk = team % chunks, top = chunk * m / chunks;
  const int rows = (int)((chunk + 1) * m / chunks - top);
  work += (team / chunks * m + top) * pitch, heads += team * 2 * n, r += team * n * pitch;
  for (int k = start; k < stop; ++k) {
    const real corner = work[(long long)k * pitch + k];
    const reals tails = ks_sum_below(work + k, pitch, work + k, pitch, k, rows, across, scratch);
    const bool reflects = KS_PICK(tails, 0) > KS_NOTHING;
    const real diagonal = reflects ? -copysign(sqrt(corner * corner + KS_PICK(tails, 0)), corner) : corner;
    const real head = corner - diagonal, factor = reflects ? 1 / (diagonal * head) : 0;
    for (int done = k + 1; done < n; done += across * KS_WIDTH) {
      const int j = done + KS_LANE % across;
      ks_reflect(work + k, pitch, head, factor, work + (j < n ? j : k), pitch, j < n, k, rows, across, scratch);
    }
    for (int j = k + KS_LANE; j < n; j += KS_TEAM)
      r[(long long)k * pitch + j] = j == k ? diagonal : work[(long long)k * pitch + j];
    if (KS_LANE == 0) heads[2 * k] = head, heads[2 * k + 1] = factor;
  }
}

// Multiplies each chunk's Q by its `given` rows of `from`, with zeros beneath them. A team takes some of the columns.
__global__ void ks_expand(real* to, const real* from, const real* work, const real* heads, long long first, long long m,
                          int n, int pitch, long long chunks, int across, int given, int columns, int to_pitch,
                          int from_pitch) {
  KS_TEAM_MEMORY reals scratch[KS_TEAM];
  const int bands = (columns + across * KS_WIDTH - 1) / (across * KS_WIDTH);
  const long long team = (first + KS_TEAM_INDEX) / bands, chunk = team % chunks, top = chunk * m / chunks;
  const int rows = (int)((chunk + 1) * m / chunks - top);
  const int j = (int)((first + KS_TEAM_INDEX) % bands) * across * KS_WIDTH + KS_LANE % across;
  work += (team / chunks * m + top) * pitch, heads += team * 2 * n, from += team * given * from_pitch + j;
  to += (team / chunks * m + top) * to_pitch + min(j, columns - 1);
  for (long long i = KS_LANE / across; i < rows && j < columns; i += KS_TEAM / across)
    *(reals*)(to + i * to_pitch) = i < given ? ks_load(from + i * from_pitch, columns - j) : ks_all(0);
  KS_MEET();
  for (int k = n - 1; k >= 0; --k)
    ks_reflect(work + k, pitch, heads[2 * k], heads[2 * k + 1], to, to_pitch, j < columns, k, rows, across, scratch);
}
