// The nearest so far, as a heap with the farthest first. Of two at the same distance, the lower number is the nearer.
inline bool ks_is_farther(ks_exact distance, int number, ks_exact other_distance, int other_number) {
  return distance > other_distance || (distance == other_distance && number > other_number);
}

// Puts a particle in the place of the farthest.
inline void ks_replace_farthest(ks_exact* distances, int* numbers, int size, ks_exact distance, int number) {
  int at = 0;
  while (at < size / 2) {
    int child = 2 * at + 1;
    if (child + 1 < size && ks_is_farther(distances[child + 1], numbers[child + 1], distances[child], numbers[child]))
      ++child;
    if (!ks_is_farther(distances[child], numbers[child], distance, number)) break;
    distances[at] = distances[child], numbers[at] = numbers[child];
    at = child;
  }
  distances[at] = distance, numbers[at] = number;
}
