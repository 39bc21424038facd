#include "fixture.hpp"

ON_EVERY_DEVICE(Snippets);

using ks::DType;

TEST_P(Snippets, ElementwiseTakesAPreambleAndValues) {
  const ks::Elementwise axpy("{{T}} a, const real* x, real* y, const int* table",
                             "if (i == 1) continue; y[i] += twice(a) * x[i] + table[i % 2] + n;",
                             {.name = "axpy",
                              .preamble = "typedef REAL real; __device__ real twice(real v) { return 2 * v; }",
                              .values = {{"T", "float"}, {"REAL", "float"}}});
  const Warnings warnings;
  const ks::Array x = array<float>({1, 2, 3});
  const ks::Array y = zeros<float>(3);
  const ks::Array table = array<int>({100, 200});
  axpy(0.5, x * 2, y, table);
  EXPECT_THAT(y.to_vector<float>(), ElementsAre(105, 0, 109));
  axpy.launch(std::array<ks::Argument, 4>{1, x, y, table}, 1);
  EXPECT_THAT(y.to_vector<float>(), ElementsAre(208, 0, 109));
  axpy(1, zeros<float>(0), zeros<float>(0), table);
  EXPECT_EQ(warnings.text, "");

  EXPECT_THAT(message_of([&] { axpy(1, x, zeros<float>(2), table); }), HasSubstr("'y' has 2 elements, and 'x' has 3"));
  EXPECT_THAT(message_of([&] { axpy(1, zeros<double>(3), y, table); }),
              HasSubstr("'axpy': the parameter 'x' is const float32*"));
  EXPECT_THAT(message_of([&] { axpy(1, x, y); }), HasSubstr("takes 4 arguments (a, x, y, table)"));
}

TEST_P(Snippets, ElementwiseRefusesARace) {
  const ks::Elementwise shift("float* x, const float* t, float* y",
                              "float s = 0; for (int i = 0; i < 2; ++i) s += t[i]; y[i] = s * x[max(i - 1, 0)]");
  const ks::Array x = array<float>({1, 2, 3});
  const ks::Array y = zeros<float>(3);
  EXPECT_THAT(message_of([&] { shift(x, zeros<float>(2), x); }),
              HasSubstr("'y' is written, and shares memory with 'x'"));
  shift(x, x[ks::Slice{1}], y);
  EXPECT_THAT(y.to_vector<float>(), ElementsAre(5, 5, 10));
  EXPECT_THAT(message_of([] { ks::Scan("float* x", {.map = "x[i] += 1"}); }), HasSubstr("twice"));
  EXPECT_THAT(message_of([] { ks::Reduction("float* x", {.map = "x[i]", .combine = "fmaxf(a, b)"}); }),
              HasSubstr("'neutral' is missing"));
}

TEST_P(Snippets, ErrorsNameThePieceAndItsLine) {
  const auto error = [&](const std::string& statements) {
    return message_of<ks::CompileError>([&] { ks::Elementwise("float* y", statements)(zeros<float>(1)); });
  };
  EXPECT_THAT(error("y[i] = 1;\ny[i] = unknown;"),
              AllOf(HasSubstr("<elementwise.statements>:2"), HasSubstr("unknown")));
  EXPECT_THAT(error("y[i] = 1; } void f() {"), HasSubstr("closes nothing"));
  EXPECT_THAT(message_of([] { ks::Elementwise("float* y", "", {.name = "a b"}); }),
              HasSubstr("cannot be a kernel's name"));
}

TEST_P(Snippets, ReductionAgreesWithALoop) {
  const ks::Reduction farthest(
      "const float* x, const float* count, float first",
      {.dtype = DType::Float64, .map = "fabsf(x[i] - count[i]) * first", .combine = "larger(a, b)", .neutral = "-1"},
      {.name = "farthest", .preamble = "__device__ double larger(double a, double b) { return a > b ? a : b; }"});
  for (const std::size_t size : {0, 1, 300, 100003}) {
    const auto x = random_values<float>(size, -1, 1, 1);
    const auto y = random_values<float>(size, -1, 1, 2);
    double expected = -1;
    for (std::size_t i = 0; i < size; ++i) expected = std::max<double>(expected, 2 * std::abs(x[i] - y[i]));
    EXPECT_EQ(farthest(array(x), array(y), 2).item<double>(), expected);
  }
  EXPECT_THAT(message_of([&] { farthest(zeros<float>(2), zeros<int>(2), 2); }),
              HasSubstr("'farthest': the parameter 'count' is"));

  const ks::Reduction total("const cuFloatComplex* z", {.dtype = DType::Complex64, .map = "cuConjf(z[i])"});
  EXPECT_EQ(total(array<std::complex<float>>({{1, 2}, {3, 4}})).item<std::complex<float>>(),
            std::complex<float>(4, -6));
}

// Composing maps x -> p x + q is associative and not commutative. A value holds p and q, modulo 2^16.
TEST_P(Snippets, ScanKeepsTheOrder) {
  const ks::Scan compose("const unsigned* maps",
                         {.dtype = DType::UInt32,
                          .map = "maps[i] | 0x10000",
                          .combine = "(a >> 16) * (b >> 16) << 16 | (a * (b >> 16) + b & 0xffff)",
                          .neutral = "0x10000"});
  for (const std::size_t size : {0, 5, 1000, 300001}) {
    const auto maps = random_values<unsigned>(size, 0, 4e9);
    std::vector<unsigned> expected{0x10000};
    for (const unsigned map : maps) {
      const unsigned a = expected.back();
      const unsigned p = map >> 16 | 1;
      expected.push_back((a >> 16) * p << 16 | ((a * p + map) & 0xffff));
    }
    EXPECT_TRUE(compose(array(maps)).to_vector<unsigned>() == std::vector(expected.begin() + 1, expected.end()))
        << size;
    EXPECT_TRUE(compose.exclusive(array(maps)).to_vector<unsigned>() ==
                std::vector(expected.begin(), expected.end() - 1))
        << size;
  }
}

constexpr const char* family_text = R"(
{% macro preamble() %}
__device__ {{ data_t }} square({{ data_t }} v) { return v * v; }
{% endmacro %}
{% macro powers_args(data_t) %}const {{ data_t }}* x, {{ data_t }}* y{% endmacro %}
{% macro powers_src(times=1) %}
  y[i] = x[i];
  {% for _ in range(times) %}y[i] = square(y[i]) + OFFSET;{% endfor %}
{% endmacro %}
{% macro reverse_args() %}{{ data_t }}* x{% endmacro %}
{% macro reverse_src(block_size) %}
  __shared__ {{ data_t }} tile[{{ block_size }}];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = square(x[i]);
  __syncthreads();
  x[i] = tile[{{ block_size - 1 }} - threadIdx.x];
{% endmacro %}
{% macro broken_args() %}int* x{% endmacro %}
{% macro broken_src() %}
  x[i] = unknown;
{% endmacro %})";

TEST_P(Snippets, AFamilyBuildsEachKernelOnce) {
  const ks::KernelFamily family(family_text, {.values = {{"OFFSET", 0}}, .name = "family.cu"});
  const Warnings warnings;
  const ks::Array y = zeros<double>(2);
  family.kernel("powers", {{"times", 2}}, DType::Float64)(array<double>({2, 3}), y);
  EXPECT_THAT(y.to_vector<double>(), ElementsAre(16, 81));
  const ks::Array x = array(counting<int>(8));
  const ks::FamilyKernel reverse = family.kernel("reverse", {{"block_size", 4}}, DType::Int32);
  reverse({.threads = 7}, x);
  EXPECT_THAT(x.to_vector<int>(), ElementsAre(9, 4, 1, 0, 49, 36, 25, 16));
  EXPECT_EQ(warnings.text, "");

  const std::uint64_t built = ks::programs_built();
  family.kernel("powers", {{"times", 2}}, DType::Float64)({.threads = 1}, array<double>({1, 1}), y);
  EXPECT_EQ(ks::programs_built(), built);
  family.kernel("powers", {{"OFFSET", 1}}, DType::Float64)(y, y);
  EXPECT_EQ(ks::programs_built(), built + 1);
  EXPECT_THAT(y.to_vector<double>(), ElementsAre(2, 81 * 81 + 1));

  EXPECT_THAT(message_of([&] { reverse({.grid = 1, .block = 8}, x); }), HasSubstr("built for 4 threads"));
  EXPECT_THAT(message_of([&] { family.kernel("power"); }), HasSubstr("it has powers, reverse, broken"));
  EXPECT_THAT(message_of<ks::TemplateError>([&] { family.kernel("reverse"); }), HasSubstr("block_size"));
  EXPECT_THAT(message_of<ks::CompileError>([&] { family.kernel("broken")(x); }), HasSubstr("family.cu:20"));
}

TEST_P(Snippets, AFamilyMayBeOpenclC) {
  const ks::KernelFamily family(R"(
    {% macro count_args() %}{{ data_t }}* x{% endmacro %}
    {% macro count_src() %}x[i] = mad24((int)i, 2, (int)n);{% endmacro %})",
                                {.name = "family.cl"});
  const ks::Array x = zeros<std::int64_t>(2);
  family.kernel("count", {}, DType::Int64)(x);
  EXPECT_THAT(x.to_vector<std::int64_t>(), ElementsAre(2, 4));
}

TEST(Families, RefuseMakoAndShowJinja) {
  EXPECT_THAT(message_of<ks::TemplateError>(
                  [] { ks::KernelFamily("<%def name=\"fill_args(data_t)\" cached=\"True\">\n</%def>"); }),
              AllOf(HasSubstr("Mako"), HasSubstr("{% macro")));
}
