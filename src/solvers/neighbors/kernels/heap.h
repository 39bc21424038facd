// The nearest so far, as a heap with the farthest first. Of two at the same distance, the lower number is the nearer.
// Its slots lie KS_HEAP_STEP apart, so that the heaps of a block's threads can interleave.
#define KS_SLOT(slot) ((slot) * KS_HEAP_STEP)

inline bool ks_is_farther(ks_exact distance, int number, ks_exact other_distance, int other_number) {
  return (distance > other_distance) | ((distance == other_distance) & (number > other_number));
}

// Puts a particle in the place of the farthest.
inline void ks_replace_farthest(ks_exact* distances, int* numbers, int size, ks_exact distance, int number) {
  int at = 0;
  while (at < size / 2) {
    const int left = 2 * at + 1, right = min(left + 1, size - 1);
    const ks_exact left_distance = distances[KS_SLOT(left)], right_distance = distances[KS_SLOT(right)];
    const int left_number = numbers[KS_SLOT(left)], right_number = numbers[KS_SLOT(right)];
    const bool goes_right = ks_is_farther(right_distance, right_number, left_distance, left_number);
    const ks_exact child_distance = goes_right ? right_distance : left_distance;
    const int child_number = goes_right ? right_number : left_number;
    if (!ks_is_farther(child_distance, child_number, distance, number)) break;
    distances[KS_SLOT(at)] = child_distance, numbers[KS_SLOT(at)] = child_number;
    at = left + goes_right;
  }
  distances[KS_SLOT(at)] = distance, numbers[KS_SLOT(at)] = number;
}
