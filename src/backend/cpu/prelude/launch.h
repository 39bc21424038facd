// How a kernel is called for each thread of a range of blocks. Each runner's `blocks(most, arguments...)` runs the
// block at blockIdx and perhaps those after it along x, and returns their number.
#define KS_EXPORT extern "C" __attribute__((visibility("default"), used))
#define KS_ENTRY(symbol, run, ...)                                                                   \
  KS_EXPORT void symbol(const ks_launch* launch, unsigned long long first, unsigned long long end) { \
    ks_unpack<0, run<&__VA_ARGS__>>(launch, first, end, ks_parameters_of(&__VA_ARGS__));             \
  }

template <unsigned long long... Codes>
struct ks_codes;
template <int Count>
struct ks_stored_codes {
  unsigned long long marker, index, count, codes[Count + 1];
};
template <unsigned long long... Codes>
constexpr ks_stored_codes<sizeof...(Codes)> ks_table(unsigned long long marker, unsigned long long index,
                                                     const ks_codes<Codes...>&) {
  return {marker, index, sizeof...(Codes), {Codes...}};
}

template <class... A>
struct ks_parameters {};
template <class... A>
ks_parameters<A...> ks_parameters_of(void (*)(A...)) {
  return {};
}

// Copies the arguments to the stack, where no store of the kernel's can be thought to change them.
template <int Next, class Run, class... Done>
void ks_unpack(const ks_launch* launch, unsigned long long first, unsigned long long end, ks_parameters<>,
               const Done&... done) {
  gridDim = {launch->grid[0], launch->grid[1], launch->grid[2]};
  blockDim = {launch->block[0], launch->block[1], launch->block[2]};
  for (int axis = 0; axis < 3; ++axis) ks_threads[axis] = launch->threads[axis];
  uint3 block = {unsigned(first % gridDim.x), unsigned(first / gridDim.x % gridDim.y),
                 unsigned(first / gridDim.x / gridDim.y)};
  while (first < end) {
    blockIdx = block;
    const unsigned in_row = launch->grid[0] - block.x;
    const unsigned count = Run::blocks(end - first < in_row ? end - first : in_row, done...);
    first += count;
    if ((block.x += count) < launch->grid[0]) continue;
    block.x = 0;
    if (++block.y == launch->grid[1]) block.y = 0, ++block.z;
  }
}
template <int Next, class Run, class A, class... Rest, class... Done>
void ks_unpack(const ks_launch* launch, unsigned long long first, unsigned long long end, ks_parameters<A, Rest...>,
               const Done&... done) {
  alignas(A) char value[sizeof(A)];
  __builtin_memcpy(value, launch->arguments[Next], sizeof(A));
  ks_unpack<Next + 1, Run>(launch, first, end, ks_parameters<Rest...>(), done..., *(A*)value);
}

// @ ks_run_loops ks_run_joined ks_run_joined_rows
template <auto Kernel, class... A>
__attribute__((noinline)) void ks_run_thread(const A&... a) {
  ks_mode = ks_as_written;
  Kernel(a...);
}

// Narrows a range of threadIdx.x to the threads that pass the guards. False if those are not adjacent.
template <auto Kernel, class... A>
bool ks_find_busy(int& lowest, int& past, const A&... a) {
  ks_mode = ks_up_to_guards;
  const auto pass_of = [&](int x) {
    threadIdx.x = x;
    ks_outcome = ks_left;
    Kernel(a...);
    return ks_outcome;
  };
  // Most rows are busy from their start, or nearly so, and mostly to their end.
  const int begin = lowest, end = past;
  while (lowest < end && lowest - begin < 4 && pass_of(lowest) != ks_stayed_in_interval) ++lowest;
  if (lowest < end && lowest - begin < 4) {
    for (int known = lowest; past - known > 1;) {
      const int x = end - past < 3 ? past - 1 : known + (past - known) / 2;
      (pass_of(x) == ks_stayed_in_interval ? known : past) = x;
    }
    return true;
  }
  int busy = 0;
  lowest = end, past = 0;
  for (int x = begin; x < end; ++x) {
    const int stays = -(pass_of(x) != ks_left), low = (x & stays) | (end & ~stays), high = (x + 1) & stays;
    busy -= stays;
    lowest = low < lowest ? low : lowest;
    past = high > past ? high : past;
  }
  return busy == 0 || busy == past - lowest;
}

inline unsigned ks_extent(int axis, unsigned block, unsigned size) {
  const unsigned long left = ks_threads[axis] - (unsigned long)block * size;
  return left < size ? left : size;
}

// For a kernel whose threads never wait for each other.
template <auto Kernel>
struct ks_run_loops {
  static constexpr unsigned max_block_index = (1u << 21) - 2;

  // Runs a row if its busy threads are adjacent. The bounds on the indices are no-ops that let the compiler prove that
  // blockIdx.x * blockDim.x + threadIdx.x cannot wrap, without which it would not vectorize.
  template <class... A>
  __attribute__((flatten, noinline)) static bool vectorized_row(unsigned width, A... a) {
    blockIdx.x = blockIdx.x < max_block_index ? blockIdx.x : max_block_index;
    blockDim.x = blockDim.x < 1024 ? blockDim.x : 1024;
    int lowest = 0, past = width < 1024 ? width : 1024;
    if (!ks_find_busy<Kernel>(lowest, past, a...)) return false;
    // The counter is the global index as an int, which is what the kernel's own arithmetic then folds back to.
    ks_mode = ks_past_guards;
    const int first = blockIdx.x * blockDim.x, end = first + (past < 1024 ? past : 1024);
    for (int i = first + (lowest & 1023); i < end; ++i) {
      ks_column = i;
      threadIdx.x = (unsigned)i - blockIdx.x * blockDim.x;
      Kernel(a...);
    }
    return true;
  }

  template <class... A>
  static unsigned blocks(unsigned, const A&... a) {
    const uint3 size = {ks_extent(0, blockIdx.x, blockDim.x), ks_extent(1, blockIdx.y, blockDim.y),
                        ks_extent(2, blockIdx.z, blockDim.z)};
    for (unsigned z = 0; z < size.z; ++z) {
      for (unsigned y = 0; y < size.y; ++y) {
        threadIdx = {0, y, z};
        if (size.x >= 4 && blockIdx.x <= max_block_index && vectorized_row(size.x, a...)) continue;
        for (unsigned x = 0; x < size.x; ++x) threadIdx.x = x, ks_run_thread<Kernel>(a...);
      }
    }
    return 1;
  }
};

// The same for one that knows only its index along x in the whole grid. It gets that as threadIdx.x, in block 0.
template <auto Kernel, bool JoinsTiles>
struct ks_run_joining {
  template <class... A>
  __attribute__((flatten, noinline)) static bool vectorized_row(int lowest, int past, A... a) {
    blockIdx.x = 0;
    lowest &= 0x7fffffff;
    if (!ks_find_busy<Kernel>(lowest, past, a...)) return false;
    ks_mode = ks_past_guards;
    for (int i = lowest & 0x7fffffff; i < past; ++i) {
      threadIdx.x = ks_column = i;
      Kernel(a...);
    }
    return true;
  }

  template <class... A>
  static unsigned blocks(unsigned most, const A&... a) {
    const unsigned count = JoinsTiles || blockDim.y * blockDim.z == 1 ? most : 1, width = blockDim.x;
    const unsigned long begin = (unsigned long)blockIdx.x * width, whole = begin + (unsigned long)count * width;
    const unsigned long end = whole < ks_threads[0] ? whole : ks_threads[0];
    const unsigned height = ks_extent(1, blockIdx.y, blockDim.y), depth = ks_extent(2, blockIdx.z, blockDim.z);
    const bool fits_int = end <= 0x7fffffff;
    for (unsigned z = 0; z < depth; ++z) {
      for (unsigned y = 0; y < height; ++y) {
        threadIdx = {0, y, z};
        if (fits_int && vectorized_row(begin, end, a...)) continue;
        // The busy threads of each block may still be adjacent.
        for (unsigned long first = begin; first < end; first += width) {
          const unsigned size = end - first < width ? end - first : width;
          if (fits_int && count > 1 && size >= 4 && vectorized_row(first, first + size, a...)) continue;
          blockIdx.x = first / width;
          for (unsigned x = 0; x < size; ++x) threadIdx.x = x, ks_run_thread<Kernel>(a...);
        }
      }
    }
    return count;
  }
};
template <auto Kernel>
using ks_run_joined = ks_run_joining<Kernel, true>;
template <auto Kernel>
using ks_run_joined_rows = ks_run_joining<Kernel, false>;

// @ ks_run_alike
// For a kernel that does not tell the threads of a block apart. Its own loops are what vectorizes.
template <auto Kernel>
struct ks_run_alike {
  template <class... A>
  __attribute__((flatten, noinline)) static unsigned blocks(unsigned, A... a) {
    for (unsigned left = blockDim.x * blockDim.y * blockDim.z; left > 0; --left) {
      ks_mode = ks_as_written;
      Kernel(a...);
    }
    return 1;
  }
};

// @ ks_run_fibers
#ifndef KS_THREAD_ATTRIBUTES
#define KS_THREAD_ATTRIBUTES
#endif
template <auto Kernel>
struct ks_run_fibers {
  template <class... A>
  static unsigned blocks(unsigned, const A&... a) {
    const auto call = [&]() KS_THREAD_ATTRIBUTES { Kernel(a...); };
    const auto thread = [](const void* f, unsigned i) {
      threadIdx = {i % blockDim.x, i / blockDim.x % blockDim.y, i / blockDim.x / blockDim.y};
      if ((unsigned long)blockIdx.x * blockDim.x + threadIdx.x < ks_threads[0] &&
          (unsigned long)blockIdx.y * blockDim.y + threadIdx.y < ks_threads[1] &&
          (unsigned long)blockIdx.z * blockDim.z + threadIdx.z < ks_threads[2])
        (*(const decltype(call)*)f)();
    };
    ks_mode = ks_as_written;
    ks_host->run_block(thread, &call, blockDim.x * blockDim.y * blockDim.z);
    return 1;
  }
};
