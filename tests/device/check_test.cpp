// The checker runs on cpu alone.
#include "fixture.hpp"

namespace {

using Kind = ks::Finding::Kind;

const ks::Device& cpu() {
  static const ks::Device device("cpu");
  return device;
}

ks::Array numbers(int count) { return ks::asarray(counting<int>(count), cpu()); }

/// Kernels in one file, since each compile takes a while.
class File {
 public:
  File(const std::string& name, const std::string& source) : program(source, {.name = name, .check = true}) {}

  template <class... Args>
  std::vector<ks::Finding> check(const std::string& kernel, const ks::Geometry& geometry, const Args&... args) const {
    try {
      program.kernel(kernel, cpu())(geometry, args...);
    } catch (const ks::CheckError& error) {
      return error.findings();
    }
    return {};
  }

  /// The line that ends in the comment `mark`.
  int line(const std::string& mark) const {
    const std::string& source = program.source();
    return 1 + static_cast<int>(std::count(source.begin(),
                                           source.begin() + static_cast<long>(source.find("// " + mark + "\n")), '\n'));
  }

  auto finding(Kind kind, const std::string& mark, const std::string& message) const {
    using ::testing::Field;
    return AllOf(Field("kind", &ks::Finding::kind, kind), Field("file", &ks::Finding::file, program.options().name),
                 Field("line", &ks::Finding::line, line(mark)),
                 Field("message", &ks::Finding::message, HasSubstr(message)));
  }

  ks::Program program;
};

}  // namespace

namespace kernsmith {
void PrintTo(const Finding& finding, std::ostream* to) {
  *to << finding.file << ":" << finding.line << ": " << finding.message;
}  // NOLINT
}  // namespace kernsmith

namespace {

TEST(Checker, FindsAccessesOutOfBounds) {
  const File file("some dir/bounds.cu", R"(
    #define I (blockIdx.x * blockDim.x + threadIdx.x)
    __shared__ int outside[8];
    __constant__ int table[4];
    __device__ int fetch(const int* p, int i) {
      return __ldg(p + i); // helper
    }
    __global__ void unguarded(int* y) {
      y[I] = 7; // unguarded
    }
    __global__ void before(int* y, const int* x) { y[I] = fetch(x, (int)I - 1); }
    __global__ void wrapped(int* y, const int* x) {
      y[I] = x[I - 1]; // wrapped
    }
    __global__ void halo(int* y) {
      __shared__ int a[32], b[32];
      a[threadIdx.x] = b[threadIdx.x] = 1;
      __syncthreads();
      y[I] = a[threadIdx.x + 1]; // halo
      y[I] += b[threadIdx.x - 1]; // halo before
      if (I == 8) outside[I] = 1; // outside
    }
    __global__ void dynamic(int* y) {
      extern __shared__ int s[];
      s[threadIdx.x] = 1; // dynamic
    }
    __global__ void declared(int* y, int i) {
      __shared__ int tile[4][4];
      tile[1][i] = 0; // row
      *y = table[i]; // table
    }
    __global__ void wide(int4* y, int* counts) {
      y[threadIdx.x] = make_int4(1, 2, 3, 4); // wide
      atomicAdd(counts + threadIdx.x, 1); // atomic
      if (threadIdx.x == 0) memset(counts + 1, 0, 8); // memset
    }
    struct Body { double x, y, z, mass; };
    __device__ Body heavier(Body body) { body.mass += 1; return body; }
    __global__ void bodies(Body* to, const Body* from) {
      to[threadIdx.x] = heavier(from[threadIdx.x]); // bodies
    }
    struct Pointers { int* y; };
    __global__ void stored(Pointers p) {
      p.y[threadIdx.x] = 1; // stored
    }
    __global__ void keeps(Pointers* p, int* y, int reads) {
      p->y = reads ? p->y : y + 1;
      *p->y += 10; // keeps
    }
    struct Last { int id; float v[3]; };
    __global__ void odd(Last* items, const float* x, int i) {
      items[0].v[i] = 1; // member
      const float2 pair = *(const float2*)(x + 1); // skewed
      items[1].id = pair.x + pair.y;
      const int divisor = i - 3;
      items[1].id = 5 / divisor; // divides
    }
    __global__ void faults(int* y) {
      if (threadIdx.x == 3) *y = 1; // null
    })");
  const ks::Array y = numbers(100);
  const auto past = file.check("unguarded", {.grid = 4, .block = 32}, y);
  ASSERT_THAT(past, ElementsAre(file.finding(Kind::OutOfBounds, "unguarded",
                                             "thread 4 of block 3 writes element 100 of 'y', which has 100")));
  EXPECT_EQ(past[0].count, 28);
  EXPECT_THAT(past[0].thread, ElementsAre(4, 0, 0));
  EXPECT_EQ(y.to_vector<int>(), std::vector<int>(100, 7));
  EXPECT_THAT(file.check("unguarded", {.threads = 100}, y), ElementsAre());
  // The rest of a slice's buffer is out of bounds too, and stays as it was.
  const ks::Array whole = numbers(100);
  EXPECT_EQ(file.check("unguarded", {.threads = 51}, whole.slice(0, 0, 50)).size(), 1);
  EXPECT_EQ(whole[50].item<int>(), 50);

  EXPECT_THAT(file.check("before", {.threads = 9}, y, numbers(9)),
              ElementsAre(file.finding(Kind::OutOfBounds, "helper", "reads element -1 of 'x'")));
  EXPECT_THAT(file.check("wrapped", {.threads = 9}, y, numbers(9)),
              ElementsAre(file.finding(Kind::OutOfBounds, "wrapped", "element 4294967295 of 'x'")));
  for (int launch = 0; launch < 2; ++launch) {
    EXPECT_THAT(file.check("halo", {.grid = 1, .block = 32}, y),
                ElementsAre(file.finding(Kind::OutOfBounds, "halo before",
                                         "thread 0 of block 0 reads element 4294967295 of the shared 'b'"),
                            file.finding(Kind::OutOfBounds, "outside", "element 8 of the shared 'outside'"),
                            file.finding(Kind::OutOfBounds, "halo",
                                         "thread 31 of block 0 reads element 32 of the shared 'a', which has 32")));
  }
  EXPECT_THAT(file.check("dynamic", {.grid = 1, .block = 8, .shared = 32}, y), ElementsAre());
  EXPECT_THAT(file.check("dynamic", {.grid = 1, .block = 8, .shared = 28}, y),
              ElementsAre(file.finding(Kind::OutOfBounds, "dynamic", "element 7 of the dynamic shared memory")));
  EXPECT_THAT(file.check("declared", {.grid = 1, .block = 1}, y, 4),
              ElementsAre(file.finding(Kind::OutOfBounds, "row", "the index 4"),
                          file.finding(Kind::OutOfBounds, "table", "the index 4")));
  EXPECT_THAT(file.check("wide", {.grid = 1, .block = 3}, numbers(8), numbers(2)),
              ::testing::IsSupersetOf({file.finding(Kind::OutOfBounds, "wide", "element 2 of 'y', which has 2"),
                                       file.finding(Kind::OutOfBounds, "atomic", "'counts'"),
                                       file.finding(Kind::OutOfBounds, "memset", "elements 1 to 2 of 'counts'")}));
  EXPECT_THAT(file.check("bodies", {.grid = 1, .block = 3}, numbers(16), numbers(16)),
              ElementsAre(file.finding(Kind::OutOfBounds, "bodies", "reads element 2 of 'from'"),
                          file.finding(Kind::OutOfBounds, "bodies", "writes element 2 of 'to'")));
  const ks::Array far = numbers(10);
  const struct {
    std::uint64_t y;
  } pointers{far.view().address()};
  EXPECT_THAT(file.check("stored", {.grid = 1, .block = 10}, pointers), ElementsAre());
  EXPECT_THAT(file.check("stored", {.grid = 1, .block = 11}, pointers),
              ElementsAre(file.finding(Kind::OutOfBounds, "stored", "element 10 of an array")));
  const ks::Array holder = ks::zeros({1, 8}, ks::DType::UInt8, cpu()), kept = numbers(2);
  EXPECT_THAT(file.check("keeps", {.threads = 1}, holder, kept, 0), ElementsAre());
  EXPECT_THAT(file.check("keeps", {.threads = 1}, holder, nullptr, 1), ElementsAre());
  EXPECT_THAT(kept.to_vector<int>(), ElementsAre(0, 21));
  EXPECT_THAT(file.check("keeps", {.threads = 1}, holder, kept, 1),
              ElementsAre(file.finding(Kind::Fault, "keeps", "View::address()")));
  EXPECT_THAT(file.check("odd", {.threads = 1}, numbers(8), ks::zeros({4}, ks::DType::Float32, cpu()), 3),
              ::testing::IsSupersetOf({file.finding(Kind::OutOfBounds, "member", "the index 3"),
                                       file.finding(Kind::Misaligned, "skewed", "elements 1 to 2 of 'x'"),
                                       file.finding(Kind::Fault, "divides", "divided by zero")}));
  EXPECT_THAT(file.check("faults", {.grid = 1, .block = 8}, nullptr),
              ElementsAre(file.finding(Kind::Fault, "null", "thread 3 of block 0 was stopped")));
}

TEST(Checker, FindsBarriersAndRaces) {
  const File file("races.cu", R"(
    #define T threadIdx.x
    __global__ void some(int* y) {
      if (T < 16) __syncthreads(); // some
    }
    __global__ void two(int* y) {
      if (T % 2 == 0) {
        __syncthreads(); // even
      } else {
        __syncthreads(); // odd
      }
    }
    // With all of `barriers`, it is right.
    __global__ void mirror(int* y, int barriers) {
      __shared__ int s[64];
      for (int round = 0; round < 2; ++round) {
        s[T] = y[T]; // store
        if (barriers & 1) __syncthreads();
        y[T] = s[63 - T]; // load
        if (barriers & 2) __syncthreads();
      }
    }
    __global__ void lock_step(int* y, int syncs) {
      volatile __shared__ int s[64];
      s[T] = y[T];
      __syncthreads();
      for (int step = 32; step > 0; step /= 2) {
        if (T < step) s[T] += s[T + step]; // fold
        if (syncs) step > syncs ? __syncthreads() : __syncwarp();
      }
    }
    __global__ void shift(int* y, const int* x) {
      y[blockIdx.x] = x[blockIdx.x + 1]; // shift
    }
    __global__ void last_wins(unsigned char* y, int differ) {
      y[blockIdx.x] = differ * T; // last
    }
    __global__ void cleared(int* sum) {
      if (blockIdx.x == 0) *sum = 0;
      atomicAdd(sum, 1); // cleared
    }
    __global__ void early_flush(int* y) {
      __shared__ int bins[8];
      if (T < 8) bins[T] = 0;
      __syncthreads();
      atomicAdd(&bins[7 - T % 8], 1);
      if (T < 8) atomicAdd(&y[T], bins[T]);
    }
    __device__ int total;
    __global__ void counts(int* y) {
      total += 1; // total
    })");
  const ks::Geometry block{.grid = 1, .block = 64};
  const ks::Array y = numbers(64);
  EXPECT_THAT(
      file.check("some", block, y),
      ElementsAre(file.finding(Kind::Barrier, "some", "only 16 of the block's 64 threads reach; thread 16 has ended")));
  EXPECT_THAT(
      file.check("two", block, y),
      ElementsAre(file.finding(Kind::Barrier, "even", "thread 1 waits at line " + std::to_string(file.line("odd")))));
  EXPECT_THAT(file.check("mirror", block, y, 3), ElementsAre());
  EXPECT_THAT(file.check("mirror", block, y, 2),
              ElementsAre(file.finding(
                  Kind::Race, "store",
                  "thread 32 of block 0 writes element 32 of the shared 's', which thread 31 reads at line " +
                      std::to_string(file.line("load")))));
  EXPECT_THAT(file.check("mirror", block, y, 1), ElementsAre(::testing::Field(&ks::Finding::kind, Kind::Race)));
  EXPECT_THAT(file.check("lock_step", block, y, 32), ElementsAre());
  EXPECT_THAT(file.check("lock_step", block, y, 0), ElementsAre(file.finding(Kind::Race, "fold", "no barrier")));
  EXPECT_THAT(file.check("shift", {.grid = 8, .block = 1}, y, numbers(9)), ElementsAre());
  EXPECT_THAT(file.check("shift", {.grid = 8, .block = 1}, y, y),
              ElementsAre(file.finding(Kind::Race, "shift", "blocks run in any order")));
  const ks::Array bytes = ks::zeros({9}, ks::DType::UInt8, cpu());
  EXPECT_THAT(file.check("last_wins", {.grid = 9, .block = 4}, bytes, 0), ElementsAre());
  EXPECT_THAT(file.check("last_wins", {.grid = 9, .block = 4}, bytes, 1),
              ElementsAre(file.finding(Kind::Race, "last", "with another value")));
  EXPECT_THAT(file.check("cleared", {.grid = 2, .block = 1}, y),
              ElementsAre(file.finding(Kind::Race, "cleared", "atomically changes")));
  EXPECT_THAT(file.check("early_flush", block, y),
              ElementsAre(::testing::Field(&ks::Finding::message, HasSubstr("'bins'"))));
  EXPECT_THAT(file.check("counts", {.threads = 2}, y), ElementsAre(file.finding(Kind::Race, "total", "'total'")));
}

TEST(Checker, FindsNothingInCorrectKernels) {
  const File file("correct.cu", R"(
    #include <cooperative_groups.h>
    #define T threadIdx.x
    #define I (blockIdx.x * blockDim.x + T)
    __device__ unsigned arrived;
    __device__ int lock;
    __device__ double add(double* address, double value) {
      unsigned long long old = *(unsigned long long*)address, assumed;
      do {
        assumed = old;
        old = atomicCAS((unsigned long long*)address, assumed, __double_as_longlong(value + __longlong_as_double(assumed)));
      } while (assumed != old);
      return __longlong_as_double(old);
    }
    __global__ void atomics(const int* x, int* out, double* sum) {
      add(sum, x[I]);
      if (x[I] > out[0]) atomicMax(out, x[I]);
      if (x[I] % 2 == 0) out[1] = 1;
      if (x[I] % 100 == 0) out[4 + atomicAdd(out + 2, 1)] = 1;
      if (T > 0) return;
      while (atomicCAS(&lock, 0, 1) != 0) {}
      out[3] += 1;
      __threadfence();
      atomicExch(&lock, 0);
    }
    __global__ void last_block_sums(const int* x, int* parts) {
      __shared__ int s[2], is_last, same;
      same = blockDim.x;
      int v = x[I] + same - 64;
      for (int step = 16; step > 0; step /= 2) v += __shfl_down_sync(~0u, v, step);
      if (T % 32 == 0) s[T / 32] = v;
      cooperative_groups::this_thread_block().sync();
      if (T == 0) {
        parts[1 + blockIdx.x] = s[0] + s[1];
        __threadfence();
        is_last = atomicInc(&arrived, gridDim.x - 1) == gridDim.x - 1;
      }
      __syncthreads();
      if (is_last && T < gridDim.x) atomicAdd(parts, parts[1 + T]);
    }
    struct Mixed { char tag; short count; float value; };
    __global__ void fields(Mixed* items, char* bytes) {
      Mixed own = {1, 2, 3}, table[3];
      for (int i = 0; i < 3; ++i) table[i] = own;
      if (T < 4) items[T] = table[T % 3];
      __syncthreads();
      if (T < 4) items[T].tag = 4; else items[T - 4].count = 5;
      bytes[T] = T;
    })");
  const ks::Array x = numbers(256), out = ks::zeros({8}, ks::DType::Int32, cpu()),
                  sum = ks::zeros({1}, ks::DType::Float64, cpu());
  EXPECT_THAT(file.check("atomics", {.grid = 4, .block = 64}, x, out, sum), ElementsAre());
  EXPECT_THAT(out.to_vector<int>(), ElementsAre(255, 1, 3, 4, 1, 1, 1, 0));
  EXPECT_EQ(sum.item<double>(), 255 * 128);
  out.assign(0);
  EXPECT_THAT(file.check("last_block_sums", {.grid = 4, .block = 64}, x, out), ElementsAre());
  EXPECT_EQ(out[0].item<int>(), 255 * 128);
  EXPECT_THAT(file.check("fields", {.grid = 1, .block = 8}, ks::zeros({4, 8}, ks::DType::UInt8, cpu()),
                         ks::zeros({8}, ks::DType::Int8, cpu())),
              ElementsAre());
}

TEST(Checker, ReadsOpenclAndWorksInPlans) {
  const File file("local.cl", R"(
    __kernel void k(__global float* y, __local float* a, __local float* b, int barriers) {
      __local float own[4];
      const int i = get_local_id(0);
      a[i] = vload4(i, y).s1; // a
      b[i] = own[i] = 1;
      if (barriers) barrier(CLK_LOCAL_MEM_FENCE);
      y[4 * i] = b[3 - i] + own[3 - i];
    })");
  const ks::Array y = ks::zeros({16}, ks::DType::Float32, cpu());
  const ks::Geometry group{.threads = 4, .block = 4};
  EXPECT_THAT(file.check("k", group, y, ks::Local{4}, ks::Local{4}, 1), ElementsAre());
  EXPECT_THAT(file.check("k", group, y, ks::Local{3}, ks::Local{4}, 1),
              ElementsAre(file.finding(Kind::OutOfBounds, "a", "element 3 of the shared 'a'")));
  const ks::Plan plan(cpu());
  plan.record([&] { file.program.kernel("k", cpu())(group, y, ks::Local{4}, ks::Local{4}, 0); });
  EXPECT_THAT(message_of<ks::CheckError>([&] { plan.run(); }),
              AllOf(HasSubstr("has 2 findings:\nlocal.cl:6: race: "), HasSubstr("'b'"), HasSubstr("'own'")));
  EXPECT_THAT(message_of<ks::Error>([&] { file.program.compile("sm_90"); }),
              ::testing::AnyOf(HasSubstr("checked on cpu"), HasSubstr("cannot find NVRTC")));
  EXPECT_TRUE(ks::Program::deserialize(file.program.serialize()).options().check);
}

// Each thread makes one access before a barrier and one after it, as a table says. A plain loop over all pairs decides.
TEST(Checker, AgreesWithAllPairsOnRandomAccesses) {
  const File file("table.cu", R"(
    __global__ void k(int* y, const int* places, const int* acts) {
      for (int phase = 0; phase < 2; ++phase) {
        const int i = (blockIdx.x * 2 + phase) * blockDim.x + threadIdx.x;
        volatile int seen = 0;
        if (acts[i] == 0) seen = y[places[i]];
        if (acts[i] == 1) y[places[i]] = 1000 * (i + 1);
        if (acts[i] == 2 && phase == 0) atomicAdd(y + places[i], 1);
        __syncthreads();
      }
    })");
  constexpr int threads = 3, count = 2 * 2 * threads;
  std::array<int, 2> verdicts{};
  for (unsigned seed = 0; seed < 120; ++seed) {
    const std::vector<int> places = random_values<int>(count, 0, 24, seed),
                           acts = random_values<int>(count, 0, 3, seed + 1000);
    const auto acts_at = [&](int i) { return acts[i] != 2 || i / threads % 2 == 0; };
    bool races = false;
    for (int i = 0; i < count; ++i) {
      for (int j = 0; j < i; ++j) {
        const bool is_ordered = i / (2 * threads) == j / (2 * threads) && i / threads != j / threads;
        races |=
            acts_at(i) && acts_at(j) && places[i] == places[j] && !is_ordered && (acts[i] != acts[j] || acts[i] == 1);
      }
    }
    ++verdicts[races];
    EXPECT_EQ(!file.check("k", {.grid = 2, .block = threads}, numbers(24), ks::asarray(places, cpu()),
                          ks::asarray(acts, cpu()))
                   .empty(),
              races)
        << seed;
  }
  EXPECT_GT(std::min(verdicts[0], verdicts[1]), 20);
}

}  // namespace
