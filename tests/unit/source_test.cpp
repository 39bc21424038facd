// The preprocessor and the translation, as far as they need no compiler.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <kernsmith/error.hpp>
#include <random>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/process.hpp"
#include "source/preprocess/preprocessor.hpp"
#include "translating.hpp"

namespace kernsmith::source {
namespace {

using ::testing::HasSubstr;

std::string spelled(const Tokens& tokens) { return spell(tokens, {0, tokens.size()}); }

std::string ours(const std::string& text) {
  SourceFiles files;
  const MacroTable none;
  const Rendered plain{.text = text, .files = {"a.cu"}, .lines = std::vector<LineOrigin>(text.size() + 1)};
  return spelled(Preprocessor(files, {}, none).run(plain));
}

std::string by_gcc(const std::string& text) {
  const TemporaryFolder folder;
  write_scratch_file(folder.path() + "/a.cpp", text);
  const ProcessResult result =
      run_process({find_program("g++"), "-E", "-P", "-w", "-std=gnu++20", folder.path() + "/a.cpp"}, folder.path());
  EXPECT_TRUE(result.succeeded) << result.output;
  return spelled(tokenize(result.output));
}

std::string error_of(const std::string& text, const Target& target = {}, const ProgramOptions& options = {}) {
  try {
    const Translation translation = translated(text, target, options);
    return translation.kernels.empty() ? "" : translation.kernels[0].refusal;
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(HostLoops, JoinOnlyBlocksThatAKernelCannotTellApart) {
  const auto joining = [](const std::string& body, const std::string& before = "") {
    const std::string head = "__global__ void k(int* a, int n) { const int x = blockIdx.x * blockDim.x + threadIdx.x; ";
    return translated(before + head + body + " }").kernels.back().joining;
  };
  EXPECT_EQ(
      joining("if (x < n) a[3 * x] = blockIdx.y + threadIdx.z + blockIdx.z * blockDim.z + gridDim.x * blockDim.x;"),
      Joining::All);
  EXPECT_EQ(joining("a[x * n] = 1;"), Joining::Rows);
  for (const char* body : {"a[x] = threadIdx.x;", "a[x] = blockIdx.x;", "const uint3 t = threadIdx; a[x] = t.x;",
                           "const int b = 2 * blockIdx.x * blockDim.x + threadIdx.x; a[b] = 1;", "printf(\"%d\", x);",
                           "__shared__ int s; s = x; a[x] = s;"})
    EXPECT_EQ(joining(body), Joining::None) << body;
  EXPECT_EQ(joining("a[x] = -A();", "struct A {}; __device__ int operator-(A) { return threadIdx.x; }"), Joining::None);
  EXPECT_EQ(joining("a[x] = 1;", "__global__ void l(int* a) { a[threadIdx.x] = 1; }"), Joining::All);
  const std::string lane = "__device__ int lane() { return blockIdx.x * blockDim.x + threadIdx.x; }";
  EXPECT_EQ(joining("a[x] = 1;", lane), Joining::All);
  EXPECT_EQ(joining("a[x] = f();", lane + "__device__ int f() { return lane(); }"), Joining::None);
  EXPECT_EQ(joining("a[x] = -make_int2(0, 0);", lane + "__device__ int operator-(int2) { return lane(); }"),
            Joining::None);
}

TEST(Preprocessor, ExpandsAsGccDoes) {
  const std::string text = R"text(
    #define self self + 1
    #define ping(x) pong(x) ping
    #define pong(x) ping(x) x
    #define TEXT(...) #__VA_ARGS__
    #define VALUE(x) TEXT(x)
    #define JOIN(a, b, c) a ## b ## c
    #define LOG(format, args...) printf(format, ## args)
    #define MAYBE(a, ...) f(a __VA_OPT__(, last(__VA_ARGS__)))
    #define CALL ping
    #define NOTHING()
    #define LONG(a, \
                 b) a /* between */ b
    self; ping(ping(self)); TEXT( a  "b\n" , 'c' ); VALUE(self) JOIN(x, , 1) JOIN(, , ) JOIN(1, ., 5e-3f) JOIN(<, <, =)
    LOG("a"); LOG("a", self, 2); MAYBE(1) MAYBE(1, 2, 3) CALL (2) CALL NOTHING() (3) LONG(
      (1, 2),
      R"x(raw ) " text)x") 1'000 0x1p-3 a+++b
    #undef self
    #if defined self || !defined(ping) || 0 && 1 / 0
    don't
    #elif -1 > 0u && (2 || 1 / 0) && 'a' == 97 && true
    self
    #  if 0
    #    bogus
    #  else
    inner
    #  endif
    #else
    no
    #endif
  )text";
  EXPECT_EQ(ours(text), by_gcc(text));
}

TEST(Preprocessor, RandomConditionsAndMacrosAgreeWithGcc) {
  std::mt19937 random(11);
  const auto pick = [&](std::initializer_list<const char*> words) {
    return std::string(words.begin()[random() % words.size()]);
  };
  const std::function<std::string(int)> expression = [&](int depth) {
    if (depth == 0) return pick({"0", "1", "7", "3u", "0x10", "017", "UNKNOWN", "5L"});
    const std::string left = expression(depth - 1), right = expression(random() % depth);
    switch (random() % 5) {
      case 0: return pick({"- ", "~", "!"}) + "(" + left + ")";
      case 1: return "(" + left + " ? " + right + " : -2)";
      case 2: return "(" + left + pick({" / 3", " % 5", " >> 1", " << 2"}) + ")";
      default:
        return left + pick({" + ", " - ", " * ", " < ", " >= ", " == ", " & ", " | ", " ^ ", " && ", " || "}) + right;
    }
  };
  const std::function<std::string(int)> phrase = [&](int depth) {
    if (depth == 0) return pick({"A", "B", "x", "y", "1"});
    return pick({"F", "G"}) + "(" + phrase(random() % depth) + ", " + phrase(depth - 1) + ") " + phrase(0);
  };
  std::string text;
  for (int i = 0; i < 300; ++i) {
    text += "#if " + expression(4) + "\nyes\n#else\nno\n#endif\n";
    for (const char* head : {"A", "B", "F(x, y)", "G(y, x)"})
      text += std::string("#define ") + head + " " + phrase(random() % 2) + "\n";
    text += phrase(2) + ";\n";
  }
  EXPECT_EQ(ours(text), by_gcc(text));
}

TEST(Preprocessor, BadInputIsAQuickError) {
  std::string doubling = "#define M0 x x\n";
  for (int i = 1; i < 60; ++i)
    doubling += "#define M" + std::to_string(i) + " M" + std::to_string(i - 1) + " M" + std::to_string(i - 1) + "\n";
  std::string nested;
  for (int i = 0; i < 300; ++i) nested += "F(";
  const std::pair<std::string, const char*> cases[] = {
      {"\n#if 1\n", "a.cu:2: error: this #if has no #endif"},
      {"#endif", "has no #if"},
      {"#if 1 / 0\n#endif", "division by zero"},
      {"#if " + std::string(5000, '(') + "\n#endif", "nested"},
      {"#define F(a, b) a\nF(1)", "takes 2 arguments"},
      {"#define F(a) a\n" + nested + std::string(300, ')'), "nested more than 200"},
      {doubling + "M59", "expand to more than"},
      {"\n\n/* open", "a.cu:3: error: this comment"},
      {"#error too small", "too small"},
      {"#line 40 \"b.cu\"\n#bogus", "b.cu:40:"}};
  for (const auto& [text, message] : cases) EXPECT_THAT(error_of(text), HasSubstr(message));
}

TEST(Translation, ADeviceWithoutDoubleSaysSo) {
  const Target modest{.dialect = Dialect::OpenclC, .name = "opencl:7", .has_float64 = false};
  const std::string text = "\n__global__ void k(double* x) { *x = 0.5; }";
  EXPECT_THAT(error_of(text, modest), HasSubstr("a.cu:2: error: double precision cannot run on opencl:7"));
  EXPECT_THAT(error_of(text, modest, {.precision = Precision::Double}), HasSubstr("opencl:7 has no double precision"));
  EXPECT_EQ(error_of(text, modest, {.precision = Precision::Single}), "");
}

TEST(Translation, AMalformedHeadIsNamed) {
  EXPECT_THAT(error_of("\n__kernel.a void k() {}", {}, {.language = Language::OpenCL}),
              HasSubstr("a.cu:2: error: this is no valid head of a kernel"));
  const Target opencl{.dialect = Dialect::OpenclC};
  EXPECT_THAT(error_of("{ __launch_bounds__ ( } __global__ k ( ) { { ) } }", opencl), HasSubstr("has no valid head"));
  EXPECT_THAT(error_of("__device__ tex<f n", opencl), HasSubstr("no valid declaration"));
}

TEST(Translation, DamagedSourceNeverCrashes) {
  const char* sources[] = {
      "struct S { float* p; int n[2]; }; enum E { A, B }; __constant__ float w[] = {1, 2}; extern __shared__ int d[];"
      "namespace n { template <class T> __device__ T g(T x) { return x; } }"
      "__device__ float* f(float* p, int i) { __shared__ float s[4]; return i ? p + 1 : (float*)p; }"
      "__global__ void k(float* y, S* s, bool b) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i >= 4) return;"
      "  for (int j = 0; j < 2; ++j) { __syncthreads(); y[i] = *f(y, static_cast<int>(w[j])) + pow(d[0], 2); } }"
      "__global__ void l(int* y, int n) { int i = threadIdx.x; if (i < n && i > 0) { y[i] = gridDim.x * blockDim.x; } "
      "}",
      "typedef struct { float hi; } P; __kernel __attribute__((reqd_work_group_size(1, 1, 1))) void k(__global float4* "
      "y, __local int* s) {"
      "  __local int a[2]; if (get_local_id(0)) return; barrier(1); y->xy = (float2)(1 << s[0], convert_float(a[1])); "
      "}"};
  std::mt19937 random(4);
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    Tokens tokens = tokenize(sources[round % 4 / 3]);
    for (unsigned edits = 1 + random() % 3; edits > 0; --edits) {
      const std::string other = tokens[random() % tokens.size()].text;
      tokens[random() % tokens.size()].text = random() % 2 == 0 ? other : "";
    }
    const Target target{.dialect = static_cast<Dialect>(round % 3)};
    accepted += error_of(spelled(tokens), target, {.language = static_cast<Language>(round % 4 / 3)}).empty();
  }
  EXPECT_GT(accepted, 300);
}

TEST(Digest, DependsOnWhereEachFieldEnds) {
  EXPECT_NE(digest({"ab", "c"}), digest({"a", "bc"}));
  EXPECT_NE(digest({"a", "b"}), digest({"b", "a"}));
  EXPECT_NE(digest({"a", "a"}), digest({"b", "b"}));
  EXPECT_EQ(digest({}), "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
}

}  // namespace
}  // namespace kernsmith::source
