// How a kernel is called for each thread of a range of blocks.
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
constexpr ks_stored_codes<sizeof...(Codes)> ks_table(unsigned long long marker, unsigned long long index, const ks_codes<Codes...>&) {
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
void ks_unpack(const ks_launch* launch, unsigned long long first, unsigned long long end, ks_parameters<>, const Done&... done) {
  gridDim = {launch->grid[0], launch->grid[1], launch->grid[2]};
  blockDim = {launch->block[0], launch->block[1], launch->block[2]};
  for (int axis = 0; axis < 3; ++axis) ks_threads[axis] = launch->threads[axis];
  uint3 block = {unsigned(first % gridDim.x), unsigned(first / gridDim.x % gridDim.y), unsigned(first / gridDim.x / gridDim.y)};
  for (; first < end; ++first) {
    blockIdx = block;
    Run::block(done...);
    if (++block.x < launch->grid[0]) continue;
    block.x = 0;
    if (++block.y == launch->grid[1]) block.y = 0, ++block.z;
  }
}
template <int Next, class Run, class A, class... Rest, class... Done>
void ks_unpack(const ks_launch* launch, unsigned long long first, unsigned long long end, ks_parameters<A, Rest...>, const Done&... done) {
  alignas(A) char value[sizeof(A)];
  __builtin_memcpy(value, launch->arguments[Next], sizeof(A));
  ks_unpack<Next + 1, Run>(launch, first, end, ks_parameters<Rest...>(), done..., *(A*)value);
}

// @ ks_run_loops
// For a kernel whose threads never wait for each other.
template <auto Kernel>
struct ks_run_loops {
  template <class... A>
  __attribute__((noinline)) static void one_thread(const A&... a) {
    ks_mode = ks_as_written;
    Kernel(a...);
  }

  // Runs a row if its busy threads are adjacent. The bounds on the indices are no-ops that let the compiler prove that
  // blockIdx.x * blockDim.x + threadIdx.x cannot wrap, without which it would not vectorize.
  template <class... A>
  __attribute__((flatten, noinline)) static bool vectorized_row(unsigned width, A... a) {
    const int count = width < 1024 ? width : 1024;
    blockIdx.x &= (1u << 21) - 1;
    blockDim.x = blockDim.x < 1024 ? blockDim.x : 1024;
    int busy = 0, lowest = 1024, past = 0;
    ks_mode = ks_up_to_guards;
    for (int x = 0; x < count; ++x) {
      threadIdx.x = x;
      ks_stays = false;
      Kernel(a...);
      const int stays = -(int)ks_stays, low = (x & stays) | (1024 & ~stays), high = (x + 1) & stays;
      busy -= stays;
      lowest = low < lowest ? low : lowest;
      past = high > past ? high : past;
    }
    if (busy != past - lowest) return busy == 0;
    ks_mode = ks_past_guards;
    for (int x = lowest & 1023, end = past < 1024 ? past : 1024; x < end; ++x) {
      threadIdx.x = x;
      Kernel(a...);
    }
    return true;
  }

  static unsigned extent(int axis, unsigned block, unsigned size) {
    const unsigned long left = ks_threads[axis] - (unsigned long)block * size;
    return left < size ? left : size;
  }

  template <class... A>
  static void block(const A&... a) {
    const uint3 size = {extent(0, blockIdx.x, blockDim.x), extent(1, blockIdx.y, blockDim.y), extent(2, blockIdx.z, blockDim.z)};
    for (unsigned z = 0; z < size.z; ++z) {
      for (unsigned y = 0; y < size.y; ++y) {
        threadIdx = {0, y, z};
        if (size.x >= 4 && blockIdx.x < 1u << 21 && vectorized_row(size.x, a...)) continue;
        for (unsigned x = 0; x < size.x; ++x) threadIdx.x = x, one_thread(a...);
      }
    }
  }
};

// @ ks_run_fibers
template <auto Kernel>
struct ks_run_fibers {
  template <class... A>
  static void block(const A&... a) {
    const auto call = [&] { Kernel(a...); };
    const auto thread = [](const void* f, unsigned i) {
      threadIdx = {i % blockDim.x, i / blockDim.x % blockDim.y, i / blockDim.x / blockDim.y};
      (*(const decltype(call)*)f)();
    };
    ks_mode = ks_as_written;
    ks_host->run_block(thread, &call, blockDim.x * blockDim.y * blockDim.z);
  }
};
