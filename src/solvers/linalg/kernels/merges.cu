// Divide and conquer for symmetric tridiagonal matrices of order `length`, after Cuppen, and Gu and Eisenstat. Cutting
// the entry between two halves leaves a term z z'. In the halves' eigenvectors the whole is diag(poles) + z z', whose
// eigenvalues are the roots of 1 + sum z^2 / (pole - x). A merge has `size` places in each array, and all merges of a
// level lie in a row. `tops` has each matrix's largest magnitude, and at least 1.
#define KS_FIND_MERGE()                                       \
  const long long merge = ks_quotient(KS_THREAD_INDEX, size); \
  const long long start = merge * size;                       \
  const int own = (int)(KS_THREAD_INDEX - start)

// The smallest pieces, as full matrices. Beyond order n the diagonal is above all true eigenvalues.
__global__ void ks_leaves(real* leaves, const real* diagonal, const real* beside, const real* tops, int n, int length,
                          int size) {
  const long long place = ks_quotient(KS_THREAD_INDEX, size), matrix = ks_quotient(place, length);
  const int row = (int)(place - matrix * length), i = row % size, j = (int)(KS_THREAD_INDEX - place * size);
  real entry = j == i - 1 ? beside[place - 1] : 0;
  if (j == i) {
    entry = row < n ? diagonal[place] : 4 * tops[matrix];
    if (i == 0 && row > 0) entry -= fabs(beside[place - 1]);
    if (i == size - 1) entry -= fabs(beside[place]);
  }
  leaves[KS_THREAD_INDEX] = entry;
}

// Sorts the values of both halves together. Each half has `rows` rows of its vectors, with the first and the last.
__global__ void ks_interleave(real* sorted, real* ends, int* sources, const real* values, const real* vectors,
                              const real* beside, int size, int rows) {
  KS_FIND_MERGE();
  const int part = size / 2, side = own >= part, column = own - side * part;
  const real value = values[KS_THREAD_INDEX];
  const real* others = values + start + (1 - side) * part;
  int low = 0, high = part;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (others[middle] < value || (side == 1 && others[middle] == value)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  const long long place = start + column + low;
  const real end = vectors[((2 * merge + side) * rows + (side == 1 ? 0 : rows - 1)) * part + column];
  sorted[place] = value, sources[place] = own;
  ends[place] = side == 1 && beside[start + part - 1] < 0 ? -end : end;
}

// Sets aside the values that are eigenvalues as they stand: those whose z is tiny, and those whose z a rotation can
// move to the next value. The `counts` others get the first slots, in order. A tiny one's slot is stored inverted.
__global__ void ks_deflate(real* __restrict__ poles, real* __restrict__ z, real* __restrict__ cosines,
                           real* __restrict__ sines, int* __restrict__ slots, int* counts,
                           const real* __restrict__ sorted, const real* __restrict__ ends, const real* beside,
                           const real* tops, int size, int length) {
  const long long start = KS_THREAD_INDEX * size;
  const real link = fabs(beside[start + size / 2 - 1]), root = sqrt(link);
  const real tolerance = 2 * KS_EPSILON * tops[start / length];
  int count = 0, aside = size, held = -1;
  real held_value = 0, held_end = 0;
  for (int i = 0; i < size; ++i) {
    real value = sorted[start + i], end = ends[start + i], cosine = 1, sine = 0;
    if (link * fabs(end) <= tolerance) {
      --aside;
      poles[start + aside] = value, slots[start + i] = ~aside;
      continue;
    }
    if (held >= 0) {
      const real gap = value - held_value, square = end * end + held_end * held_end;
      if (fabs(gap * end * held_end) <= tolerance * square) {
        const real both = sqrt(square);
        cosine = end / both, sine = held_end / both, end = both;
        --aside;
        poles[start + aside] = held_value + sine * sine * gap, slots[start + held] = aside;
        value = fmax(value - sine * sine * gap, held_value);
      } else {
        poles[start + count] = held_value, z[start + count] = root * held_end, slots[start + held] = count;
        ++count;
      }
    }
    cosines[start + i] = cosine, sines[start + i] = sine;
    held = i, held_value = value, held_end = end;
  }
  if (held >= 0) poles[start + count] = held_value, z[start + count] = root * held_end, slots[start + held] = count;
  counts[KS_THREAD_INDEX] = count + (held >= 0);
}

// The sums of z^2 / (pole - root) and of its slope, over the poles behind the root and over those ahead of it.
typedef struct {
  real behind, behind_slope, ahead, ahead_slope;
} ks_terms;

// The root is at origin + way * x, and `way` is 1 or -1.
__device__ __forceinline__ ks_terms ks_terms_at(const real* poles, const real* z, int count, real origin, real way,
                                                real x) {
  ks_terms sums = {0, 0, 0, 0};
#pragma unroll 8
  for (int i = 0; i < count; ++i) {
    const real distance = way * (poles[i] - origin) - x, ratio = z[i] / distance;
    const real behind = distance < 0 ? ratio : 0, ahead = ratio - behind;
    sums.behind += z[i] * behind, sums.behind_slope += behind * behind;
    sums.ahead += z[i] * ahead, sums.ahead_slope += ahead * ahead;
  }
  return sums;
}

// A root is kept as its nearer pole and an offset, so that its distance to every pole has all its digits. Each step
// fits one pole to either side. Where that leaves the bracket, and in every other late step, the bracket's logarithm is
// halved, so the steps cannot run out before the bracket closes.
__global__ void ks_roots(real* origins, real* offsets, const real* poles, const real* z, const int* counts, int size) {
  KS_FIND_MERGE();
  const int count = counts[merge];
  poles += start, z += start;
  int nearer = own;
  real way = 1, x = 0;
  if (own < count) {
    real gap = own < count - 1 ? poles[own + 1] - poles[own] : 0;
    for (int i = 0; own == count - 1 && i < count; ++i) gap += 2 * z[i] * z[i];
    x = gap / 2;
    ks_terms at = ks_terms_at(poles, z, count, poles[own], way, x);
    if (own < count - 1 && 1 + at.behind + at.ahead < 0) {
      const ks_terms mirrored = {-at.ahead, at.ahead_slope, -at.behind, at.behind_slope};
      at = mirrored, nearer = own + 1, way = -1;
    }
    real low = z[nearer] * z[nearer] / (2 + 2 * at.ahead), high = x;
    for (int step = 0; step < 160; ++step) {
      const real excess = way + at.behind + at.ahead, rest = gap - x;
      if (fabs(excess) <= 2 * KS_EPSILON * (1 - at.behind + at.ahead)) break;
      low = excess < 0 ? x : low, high = excess < 0 ? high : x;
      if (high - low <= 2 * KS_EPSILON * high) break;
      const real level = excess + at.behind_slope * x - at.ahead_slope * rest, weight = at.behind_slope * x * x;
      const real middle = level * gap + weight + at.ahead_slope * rest * rest;
      const real spread = sqrt(fabs(middle * middle - 4 * level * weight * gap));
      const real fit = middle > 0 ? 2 * weight / (middle + spread) * gap : (middle - spread) / (2 * level);
      if (fabs(fit - x) <= 2 * KS_EPSILON * x && fabs(excess) <= 64 * KS_EPSILON * (1 - at.behind + at.ahead)) break;
      x = fit > low && fit < high && (step < 16 || step % 2 == 0) ? fit : sqrt(low) * sqrt(high);
      at = ks_terms_at(poles, z, count, poles[nearer], way, x);
    }
  }
  origins[KS_THREAD_INDEX] = poles[nearer], offsets[KS_THREAD_INDEX] = way * x;
}

// The z for which the roots are exact as they were found. With those, the vectors are orthogonal however close the
// roots lie.
__global__ void ks_fit_to_roots(real* z, const real* poles, const real* origins, const real* offsets, const int* counts,
                                int size) {
  KS_FIND_MERGE();
  const int count = counts[merge];
  if (own >= count) return;
  const real pole = poles[KS_THREAD_INDEX];
  real square = origins[start + count - 1] - pole + offsets[start + count - 1];
#pragma unroll 8
  for (int i = 0; i < count - 1; ++i)
    square *= (origins[start + i] - pole + offsets[start + i]) / (poles[start + i + (i >= own)] - pole);
  z[KS_THREAD_INDEX] = copysign(sqrt(square), z[KS_THREAD_INDEX]);
}

// A thread writes one eigenvalue, in ascending order, and its vector in terms of those of the halves. It undoes the
// rotations of ks_deflate from the last to the first.
__global__ void ks_merged_vectors(real* __restrict__ values, real* __restrict__ mixes, const real* poles, const real* z,
                                  const real* origins, const real* offsets, const real* cosines, const real* sines,
                                  const int* slots, const int* sources, const int* counts, int size) {
  KS_FIND_MERGE();
  const int count = counts[merge];
  const real origin = origins[KS_THREAD_INDEX], offset = offsets[KS_THREAD_INDEX], value = origin + offset;
  int rank = 0;
#pragma unroll 8
  for (int i = 0; i < size; ++i) {
    const real other = origins[start + i] + offsets[start + i];
    rank += other < value || (other == value && i < own);
  }
  values[start + rank] = value;
  real square = own >= count;
#pragma unroll 8
  for (int i = 0; i < (own < count ? count : 0); ++i) {
    const real entry = z[start + i] / (poles[start + i] - origin - offset);
    square += entry * entry;
  }
  const real scale = 1 / sqrt(square);
  real* column = mixes + start * size + rank;
  long long held = -1;
  real held_entry = 0, cosine = 1, sine = 0;
  for (int i = size - 1; i >= 0; --i) {
    const int slot = slots[start + i];
    const long long place = (long long)sources[start + i] * size;
    if (slot < 0) {
      column[place] = ~slot == own;
      continue;
    }
    real entry = slot == own;
    if (slot < count && own < count) entry = scale * z[start + slot] / (poles[start + slot] - origin - offset);
    if (held >= 0) column[held] = cosine * held_entry - sine * entry;
    held_entry = cosine * entry + sine * held_entry;
    held = place, cosine = cosines[start + i], sine = sines[start + i];
  }
  if (held >= 0) column[held] = held_entry;
}

__global__ void ks_unscale(real* to, const real* values, const real* peaks, const bool* converged, int n, int length) {
  const long long matrix = ks_quotient(KS_THREAD_INDEX, n);
  const real value = values[matrix * length + (KS_THREAD_INDEX - matrix * n)];
  to[KS_THREAD_INDEX] = converged[matrix] ? ldexp(value, -ks_shift(peaks[matrix])) : NAN;
}
