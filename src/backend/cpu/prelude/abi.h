#ifndef KS_ABI
#define KS_ABI
// What the library and a compiled kernel know of each other. Both include this.
struct ks_warp_result {
  unsigned long long value;  // From the source lane.
  unsigned lanes;            // Those that took part.
  unsigned nonzero;          // Those whose value was not 0.
  unsigned equal;            // Those with this lane's value; set only for a source of -1.
};

struct ks_host_calls {
  // Runs thread(argument, i) for each i below count, as fibers that can wait for each other.
  void (*run_block)(void (*thread)(const void*, unsigned), const void* argument, unsigned count);
  // Returns the number of threads that voted yes, plus 65536 times the number that voted.
  unsigned (*barrier)(bool vote);
  ks_warp_result (*exchange)(unsigned mask, unsigned long long value, int source);
  unsigned (*active_lanes)(int line);
  void* (*dynamic_shared)();
  void (*fault)(const char* cause);
};

struct ks_launch {
  unsigned grid[3];
  unsigned block[3];
  unsigned long long threads[3];
  const void* const* arguments;
};

// Runs the blocks from `first` up to `end`, counted with x fastest.
typedef void ks_entry(const ks_launch* launch, unsigned long long first, unsigned long long end);
#endif
