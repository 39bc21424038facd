// For the SVD of large matrices, each phase of a round is a launch. `counter` has the number of rounds so far.
#define KS_LOCATE(threads_of_pair)                                                                       \
  const long long matrix = KS_THREAD_INDEX / (pairs * (threads_of_pair));                                \
  const int within = (int)(KS_THREAD_INDEX - matrix * pairs * (threads_of_pair)), pair = within % pairs; \
  const int round = (int)*counter % (2 * pairs - 1);                                                     \
  work += matrix * (m + vector_rows) * pitch, turns += matrix * 2 * pairs, products += matrix * 3 * parts * pairs

__global__ void ks_round_products(real* work, real* turns, real* products, const long long* counter, int m,
                                  int vector_rows, int pitch, int pairs, int parts) {
  KS_LOCATE(parts);
  ks_pair_products(products, work, m, pitch, pairs, round, pair, within / pairs, parts);
}

__global__ void ks_round_choice(real* work, real* turns, real* products, const long long* counter, int m,
                                int vector_rows, int pitch, int pairs, int parts, real* last_sweeps) {
  KS_LOCATE(1);
  if (ks_choose_rotation(turns, work, products, m, pitch, pairs, round, pair, parts) > 0)
    last_sweeps[matrix] = (int)*counter / (2 * pairs - 1) + 1;
}

__global__ void ks_round_rotation(real* work, real* turns, real* products, const long long* counter, int m,
                                  int vector_rows, int pitch, int pairs, int parts) {
  KS_LOCATE(parts);
  ks_apply_rotations(work, work + m * pitch, turns, m, vector_rows, pitch, pairs, round, pair, within / pairs, parts);
}
