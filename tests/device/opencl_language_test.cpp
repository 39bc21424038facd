// OpenCL C on every back end. Where it runs on a real OpenCL driver, that is the check of the expected values.
#include "fixture.hpp"

namespace {

ON_EVERY_DEVICE(OpenclSource);

TEST_P(OpenclSource, WorkItemFunctions) {
  const auto out = output<int>(R"(kernel void k(global int* out) {
    const size_t i = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
    out[i] = get_local_id(0) + 10 * get_group_id(1) + 100 * get_num_groups(0) + 1000 * get_local_size(2) + 10000 * get_work_dim();
  })",
                               6 * 4 * 2, {.threads = {6, 4, 2}, .block = {3, 2, 2}});
  for (int i = 0; i < 48; ++i) ASSERT_EQ(out[i], i % 3 + 10 * (i / 12 % 2) + 32200);
}

TEST_P(OpenclSource, VectorLiteralsAndSwizzles) {
  const auto out = output<float>(R"(
    typedef float4 vec;
    typedef struct { float hi, lo; float2 xy; } Pair;
    __constant float4 unit = (float4)(0, 0, 0, 1);
    __kernel void k(__global float4* out) {
      vec a = (vec)(1, 2, 3, 4), b = (float4)(a.zw, 7, a.x), c = (float4)(5);
      out[0] = a; out[1] = b; out[2] = c + unit; out[3] = a.wzyx * 2 - 1;
      a.xy = a.yx; a.s3 += 10; b.odd = (float2)(8, 9); b.lo.x = -1; c.xz *= 2.0f;
      out[4] = a; out[5] = b; out[6] = c;
      float16 wide = (float16)(a, b, (float8)(c, 0, 1, 2, 3));
      wide.sF = 42;
      out[7] = wide.hi.hi + wide.s0123 * 0;
      Pair p = {1, 2, (float2)(3, 4)};
      p.hi += p.lo;
      out[8] = (float4)(p.hi, p.xy.yx, sizeof(float3));
      out[9].xyz = cross((float3)(1, 0, 0), (float3)(0, 1, 0));
    })",
                                 40);
  EXPECT_THAT(out, ElementsAreArray<float>({1,  2, 3, 4, 3,  4, 7,  1, 5, 5, 5, 6,  7, 5, 3, 1,  2, 1, 3, 14,
                                            -1, 8, 7, 9, 10, 5, 10, 5, 0, 1, 2, 42, 3, 4, 3, 16, 0, 0, 1, 0}));
}

TEST_P(OpenclSource, BuiltInFunctions) {
  const std::vector<std::pair<std::string, double>> calls{
      {"dot(v, v)", 30},
      {"length(v.zw)", 5},
      {"normalize(v.zw).y", 0.8},
      {"length(v.zw * 1e30f) / 1e30f", 5},
      {"distance(v.x, v.w)", 3},
      {"clamp(v, 1.5f, 3.5f).w", 3.5},
      {"mix(v, v * 3, 0.25f).y", 3},
      {"step(2.5f, v).z", 1},
      {"smoothstep(0.0f, 4.0f, v.y)", 0.5},
      {"sign(-v).x", -1},
      {"fmax(v, 2.5f).x", 2.5},
      {"pown(v.y, 5)", 32},
      {"sqrt(v).w", 2},
      {"mad(v.y, v.z, v.w)", 10},
      {"(v > 2).w", -1},
      {"v.w > 2", 1},
      {"isnan(v / 0 * 0).x", -1},
      {"isless(v.x, v.y)", 1},
      {"any(v > 3) + 2 * all(v > 3)", 1},
      {"select(v, -v, v > 2).z", -3},
      {"select(1.0f, 2.0f, n)", 2},
      {"convert_int4(v * 0.9f).w", 3},
      {"convert_int_rte(v.x * 2.5f)", 2},
      {"convert_int_rtp(v.x * 2.5f)", 3},
      {"convert_uchar4_sat(v * 100).w", 255},
      {"convert_char_sat(-300 * n)", -128},
      {"convert_uint_sat(-n)", 0},
      {"as_uint(v.x)", 0x3f800000},
      {"as_uchar4(0x04030201 * n).z", 3},
      {"abs(-5 * n)", 5},
      {"min((int2)(n, 9), 4).y", 4},
      {"add_sat((uchar)(200 * n), (uchar)100)", 255},
      {"sub_sat(INT_MIN, n)", INT32_MIN},
      {"mul_hi(1u << 31, 6u * n)", 3},
      {"rotate(0x80000001u, (uint)n)", 3},
      {"clz((ushort)n)", 15},
      {"popcount(-n)", 32},
      {"hadd(7, n)", 4},
      {"mad24(n, 5, 2)", 7},
      {"n << (32 + n)", 2},
      {"(64 >> n + 33) + 1", 17},
      {"(shifted <<= 33 * n)", 2},
      {"((int2)(n) << 34).y", 4},
      {"fract(v.x * 2.25f, &whole)", 0.25},
      {"sincos(0.0f * n, &whole) + whole", 1},
      {"bitselect(12, 10, 6 * n)", 10},
      {"vload2(1, own).y", 4},
      {"(vstore2(v.wz, 0, own), own[1])", 3},
      {"shuffle(v, (uint2)(3, 0)).x", 4},
      {"native_recip(v.w) + M_PI_F", 3.39159265},
      {"(vstore_half(v.x / 3, 0, (half*)own), vload_half(0, (half*)own))", 0x1.554p-2}};
  std::string source =
      "__kernel void k(__global double* out, float4 v, int n) { float whole, own[] = {1, 2, 3, 4}; int shifted = 1;\n";
  for (const auto& [call, expected] : calls) source += "*out++ = " + call + ";\n";
  const ks::Array out = zeros<double>(std::ssize(calls));
  kernel(source + "}")({.threads = 1}, out, std::array{1, 2, 3, 4}, 1);
  const std::vector<double> got = out.to_vector<double>();
  for (std::size_t i = 0; i < calls.size(); ++i) EXPECT_NEAR(got[i], calls[i].second, 1e-5) << calls[i].first;
}

TEST_P(OpenclSource, LocalMemoryAndAtomics) {
  const ks::Kernel k = kernel(R"(
    #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
    void put(__local int* to, int value) { to[get_local_id(0)] = value; }
    __kernel __attribute__((reqd_work_group_size(32, 1, 1)))
    void k(__global int* out, __local char* bytes, __local int* const restrict a, __constant int* weight, volatile __global long* total) {
      __local int b[32], count;
      __local int* alias = b;
      const int t = get_local_id(0);
      if (t == 0) count = 0;
      if (t < 3) bytes[t] = 1;
      put(a, t); put(alias, 100 * t);
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_inc(&count); atom_add(total, -(1L << 32));
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = a[31 - t] + b[t ^ 1] + count * weight[1] + bytes[2];
    })");
  const ks::Array out = zeros<int>(64), total = zeros<std::int64_t>(1),
                  weight = array<int>({0, 0, 1000}).slice(0, 1, 3).read_only();
  k({.threads = 64}, out, ks::Local{3}, ks::Local{32}, weight, total);
  const std::vector<int> got = out.to_vector<int>();
  for (int i = 0; i < 64; ++i) ASSERT_EQ(got[i], 31 - i % 32 + 100 * (i % 32 ^ 1) + 32001);
  EXPECT_EQ(total.to_vector<std::int64_t>()[0], -(1LL << 38));
  EXPECT_THAT(message_of([&] { k({.threads = 64, .block = 16}, out, ks::Local{3}, ks::Local{32}, weight, total); }),
              HasSubstr("requires (32, 1, 1)"));
  EXPECT_THAT(message_of([&] { k({.threads = 50}, out, ks::Local{3}, ks::Local{32}, weight, total); }),
              HasSubstr("not a multiple"));
  EXPECT_THAT(message_of([&] { k({.threads = 64}, out, out, ks::Local{32}, weight, total); }),
              HasSubstr("'bytes' is local"));
  EXPECT_THAT(message_of([&] { k({.threads = 64}, out, ks::Local{3}, ks::Local{1 << 28}, weight, total); }),
              HasSubstr("shared memory"));
}

TEST_P(OpenclSource, Float3HasTheRoomOfFour) {
  struct Body {
    alignas(16) std::array<float, 4> position;
    int id;
  };
  const ks::Kernel k = kernel(R"(typedef struct { float3 position; int id; } Body;
    __kernel void k(__global float3* points, float3 shift, Body body) { points[1] += shift + body.position * (float)body.id; })");
  const ks::Array points = array(counting<float>(8)).reshape({2, 4});
  const Body body{{1, 2, 3, 0}, 10};
  k({.threads = 1}, points, std::array{100, 200, 300}, body);
  EXPECT_THAT(points.slice(0, 1, 2).slice(1, 0, 3).to_vector<float>(), ElementsAre(114, 225, 336));
  EXPECT_THAT(message_of([&] { k({.threads = 1}, zeros<float>(12).reshape({4, 3}), std::array{1, 2, 3}, body); }),
              HasSubstr("rows have 12 bytes where an element has 16"));
}

TEST_P(OpenclSource, NamesThatCxxAndCudaReserve) {
  const ks::Program program(R"(
    int this(int new) { return new + 1; }
    __kernel void template(__global int* class, int operator) {
      int threadIdx = 1, blockDim = 2, delete = 3, and = 4, warpSize = 5, public = 6, norm = 7;
      class[get_global_id(0)] = this(operator) + threadIdx + blockDim + delete + and + warpSize + public + norm;
    })");
  const ks::Kernel k = kernel(program, "template");
  const ks::Array out = zeros<int>(3);
  k({.threads = 3}, out, 100);
  EXPECT_THAT(out.to_vector<int>(), ElementsAre(129, 129, 129));
  EXPECT_EQ(k.parameters()[0].name, "class");
}

TEST_P(OpenclSource, HabitsOfC) {
  const auto out = output<int>(R"(
    enum Side { Left, Right };
    typedef enum { Red, Green, Blue } Color;
    typedef struct { int lo, n; } Pair;
    __kernel void k(__global int* out) {
      enum Side side = 1;
      int4 v = 0;
      ((v).s3)++; ++v.s3; (v.xy) = (int2)(1, 0); v.lo[1] += 1; (v.lo).y += 1;
      Pair p = {.lo = v.w, .n = v.y};
      for (Color c = Red; c <= Blue; c++) out[c] = side + p.n - 2 + p.lo * c + ((Pair){4, 5}).n;
    })",
                               3);
  EXPECT_THAT(out, ElementsAre(6, 8, 10));
}

TEST_P(OpenclSource, AKernelCallsAKernel) {
  const auto out = output<int>(R"(
    __kernel void inner(__global int* out, int step) { out[get_global_id(0)] += step; }
    __kernel void k(__global int* out) { inner(out, 2); inner(out + 5, 3); })",
                               12, {.threads = 5});
  EXPECT_THAT(out, ElementsAre(2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 0, 0));
}

TEST_P(OpenclSource, AReturnBeforeABarrierIsNeverAWrongResult) {
  if (on("opencl") && device().info().is_gpu) GTEST_SKIP() << "OpenCL source goes to a GPU's driver as it is";
  const std::string source = R"(__kernel void k(__global int* out) {
    __local int tile[16];
    const int t = get_local_id(0);
    if (t >= 10) return;
    tile[t] = t;
    for (int r = 0; r < ROUNDS; ++r) barrier(CLK_LOCAL_MEM_FENCE);
    out[t] = tile[9 - t];
  })";
  const ks::Geometry geometry{.threads = 16, .block = 16};
  EXPECT_THAT(output<int>(source, 12, geometry, {.values = {{"ROUNDS", 2}}}),
              ElementsAre(9, 8, 7, 6, 5, 4, 3, 2, 1, 0, 0, 0));
  const std::string hard =
      message_of<ks::CompileError>([&] { output<int>(source, 12, geometry, {.values = {{"ROUNDS", "out[11] + 1"}}}); });
  EXPECT_THAT(hard, HasSubstr(on("opencl") ? "<source>:4: error: a return that only some threads take" : "nothing"));
}

}  // namespace
