// A thread takes KS_WIDTH matrices through all their sweeps.
__global__ void ks_jacobi(real* work, real* last_sweeps, long long first, int sweeps, int m, int vector_rows, int pitch,
                          int pairs) {
  reals turns[2 * KS_MOST_PAIRS], products[3 * KS_MOST_PAIRS];
  reals* a = (reals*)work + (first + KS_THREAD_INDEX) * (m + vector_rows) * pitch;
  reals last = ks_all(0);
  bool is_busy = true;
  for (int sweep = 1; sweep <= sweeps && is_busy; ++sweep) {
    is_busy = false;
    for (int round = 0; round < 2 * pairs - 1; ++round) {
      reals moves = ks_all(0);
      for (int pair = 0; pair < pairs; ++pair) {
        if (KS_IS_SVD) ks_pair_products(products, a, m, pitch, pairs, round, pair, 0, 1);
        moves += ks_choose_rotation(turns, a, products, m, pitch, pairs, round, pair, 1);
      }
      if (ks_lane_sum(moves) == 0) continue;
      is_busy = true;
      last = moves > 0 ? ks_all(sweep) : last;
      for (int pair = 0; pair < pairs; ++pair)
        ks_apply_rotations(a, a + m * pitch, turns, m, vector_rows, pitch, pairs, round, pair, 0, 1);
    }
  }
  ((reals*)last_sweeps)[first + KS_THREAD_INDEX] = last;
}
