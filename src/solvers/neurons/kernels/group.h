// What a group's generated kernel is made of. A thread takes KS_LANES cells through all steps of a launch: on a CPU
// enough for loops over them to be vectorized, and on a GPU up to four. There the last cell is done again in place of
// any that are missing.
#if KS_LANES > 4
#define KS_EACH_CELL for (int lane = 0, cell = first_cell; lane < lanes; ++lane, ++cell)
#else
#define KS_EACH_CELL for (int lane = 0, cell = first_cell; lane < KS_LANES; ++lane, cell += lane < lanes)
#endif

// With these bounds the compiler keeps constants in registers, where it would otherwise save registers.
#if KS_IS_SHORT && defined(KS_ON_CUDA)
#define KS_BOUNDS __launch_bounds__(128, 4)
#define KS_UNROLL _Pragma("unroll 8")
#else
#define KS_BOUNDS
#define KS_UNROLL
#endif

#define KS_X(column) x[column][lane]
#define KS_STORED(column) state[(long long)(column) * size + cell]

inline ks_words ks_chance(unsigned long long seed, int who, int step, int site, int turn) {
  return ks_philox((unsigned)who, (unsigned)step, (unsigned)site, (unsigned)turn, (unsigned)seed,
                   (unsigned)(seed >> 32));
}
inline real ks_rand(ks_words words) { return ks_fine_uniform(words.a, words.b); }
inline real ks_randn(ks_words words) { return ks_normal(words.a, words.b); }

// A ring has a row of bits for each step to come. A target has whole words of each row, with a bit for each of its
// synapses, and clears them as it reads. Further layers hold spikes that were under way when delays changed.
#define KS_EACH_ARRIVAL(n)                                                                                          \
  for (int layer = 0; layer < layers##n; ++layer)                                                                   \
    for (int word = words##n[cell]; word < words##n[cell + 1]; ++word)                                              \
      for (unsigned bits = ks_take(ring##n + (long long)(layer * depth##n + slot##n) * width##n + word); bits != 0; \
           bits &= bits - 1)
#define KS_SYNAPSE(n) order##n[starts##n[cell] + 32 * (word - words##n[cell]) + __ffs(bits) - 1]

inline unsigned ks_take(KS_GLOBAL unsigned* word) {
  const unsigned bits = *word;
  if (bits != 0) *word = 0;
  return bits;
}
