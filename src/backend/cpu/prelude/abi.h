#ifndef KS_ABI
#define KS_ABI
// What the library and a compiled kernel know of each other. Both include this.
struct ks_warp_result {
  unsigned long long value;  // From the source lane.
  unsigned lanes;            // Those that took part.
  unsigned nonzero;          // Those whose value was not 0.
  unsigned equal;            // Those with this lane's value; set only for a source of -1.
};

enum ks_access { ks_read, ks_write, ks_volatile_read, ks_volatile_write, ks_atomic_read, ks_atomic_write };

struct ks_host_calls {
  // Runs thread(argument, i) for each i below count, as fibers that can wait for each other.
  void (*run_block)(void (*thread)(const void*, unsigned), const void* argument, unsigned count);
  // Returns the number of threads that voted yes, plus 65536 times the number that voted.
  unsigned (*barrier)(bool vote);
  ks_warp_result (*exchange)(unsigned mask, unsigned long long value, int source);
  unsigned (*active_lanes)(int line);
  void* (*dynamic_shared)();
  void (*fault)(const char* cause);
  // The rest is for checked kernels. `code` is the address that a call returns to.
  void (*access)(const void* address, unsigned long size, ks_access how, const void* code);
  void (*enter)(const void* code);
  void (*leave)();
  void (*fence)();
  void (*bad_index)(long index, const char* array_type, const void* code);
  void (*misaligned)(const void* address, unsigned long alignment, const char* type, const void* code);
  void* (*fenced)(const void* model, unsigned long size, unsigned long element_size, const char* name);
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
