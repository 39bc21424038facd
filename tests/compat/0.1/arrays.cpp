// Arrays, their files, and kernels from snippets.
#include <complex>
#include <sstream>

#include "check.hpp"

namespace {

void use_creation() {
  CHECK(ks::zeros({2}).dtype() == ks::DType::Float64 && ks::arange(3).dtype() == ks::DType::Int64);
  CHECK(holds(ks::ones({2}) + ks::full({2}, 2) * ks::linspace(0, 1, 2) + ks::arange(0.0, 1.0, 0.5), {1, 3.5}));
  CHECK(ks::full({}, 7).dtype() == ks::DType::Int64 && ks::full({}, 0.5f).dtype() == ks::DType::Float64);
  CHECK(ks::full({}, true).dtype() == ks::DType::Bool &&
        ks::full({}, std::complex(1.0f, 2.0f)).item<std::complex<double>>().imag() == 2);
  CHECK(holds(ks::eye(2), {1, 0, 0, 1}) && ks::empty_like(ks::empty({2, 3})).shape() == ks::Shape{2, 3});
  ks::Random random(7);
  const ks::Array drawn = random.uniform({2});
  CHECK(holds(drawn, {0.7501522221031126, 0.7952840373401903}, 1e-15) && random.draws() == 1);
  CHECK(random.normal({1}).dtype() == ks::DType::Float64 &&
        random.integers(0, 9, {4}).size() == random.bits({4}).size());
}

void use_operations() {
  const ks::Array x = ks::asarray({3.0, 1.0, 2.0, 0.0}), square = x.reshape({2, -1});
  const ks::Array z = 2 * x + pow(x, 2) * where(x > 1 && x != 3, sin(x), -ks::ones_like(x));
  CHECK(z.is_pending() && holds(z.evaluate(), {-3, 1, 4 + 4 * std::sin(2), 0}) && !z.is_pending());
  CHECK(holds(clip(maximum(sqrt(abs(x)), exp(log1p(x))), 2, 3), {3, 2, 3, 2}));
  CHECK(ks::result_type(ks::DType::Int8, ks::DType::Float32) == (x.astype(ks::DType::Float32) * 0.1).dtype());
  CHECK(sum(x).item<double>() == 6 && holds(max(square, 0, true), {3, 1}) && argmin(x).item<int>() == 3);
  CHECK(near(stddev(x).item<double>(), std::sqrt(1.25)) && holds(cumsum(x), {3, 4, 6, 6}));
  CHECK(holds(argsort(x), {3, 1, 2, 0}) && holds(bincount(ks::asarray({1, 1, 2})), {0, 2, 1}));
  CHECK(holds(histogram(x, 2, std::pair{0.0, 4.0}).counts, {2, 2}) && holds(matmul(square, square), {11, 3, 6, 2}));
  CHECK(holds(real(ks::fft::rfft(x, {.sizes = {4}, .axes = {0}, .norm = ks::fft::Norm::Forward})), {1.5, 0.25, 1}));

  CHECK(holds(square[{ks::ellipsis, 0}], {3, 2}) && holds(x[ks::Slice{{}, {}, -2}], {0, 1}) && holds(x[x > 1], {3, 2}));
  CHECK(holds(square.transpose(), {3, 2, 1, 0}) && holds(flip(x), {0, 2, 1, 3}) && holds(roll(x, 1, 0), {0, 3, 1, 2}));
  CHECK(ks::stack({x, x}, 1).shape() == ks::Shape{4, 2} && x[ks::newaxis].shape() == expand_dims(x, 0).shape());
  CHECK(holds(take(x, ks::asarray({5}), 0, ks::IndexMode::Wrap), {1}));
  const ks::Array y = x.copy();
  y.set(0, 7), y.slice(0, 2, {}).assign(1), y += x;
  CHECK(holds(y, {10, 2, 3, 1}));

  ks::save("y.npy", y), ks::save("y.csv", square);
  CHECK(holds(ks::load("y.npy"), {10, 2, 3, 1}));
  CHECK(holds(ks::load("y.csv", ks::Device::best(), {.dtype = ks::DType::Int32, .separator = ',', .decimal = '.'}),
              {3, 1, 2, 0}));
  CHECK(throws<ks::FileError>(ks::ErrorCode::File, [] { return ks::load("missing.npy"); }));
  CHECK((std::ostringstream() << y).str().find("float64") != std::string::npos);
}

void use_snippets() {
  const ks::Array x = ks::asarray({1.0f, 2.0f, 3.0f}), y = ks::zeros_like(x);
  const ks::SnippetOptions options{
      .name = "scale", .preamble = "__device__ float twice(float v) { return 2 * v; }", .values = {{"K", 3}}};
  ks::Elementwise("float* y, const float* x", "y[i] = twice(x[i]) + K", options)(y, x);
  CHECK(holds(y, {5, 7, 9}));
  const ks::Folding product{.dtype = ks::DType::Float32, .map = "x[i]", .combine = "a * b", .neutral = "1"};
  CHECK(holds(ks::Reduction("const float* x", product)(y), {315}));
  CHECK(holds(ks::Scan("const float* x", product).exclusive(y), {1, 5, 35}));
  ks::Stencil("const float* u, float* v", "v(0) = u(-1) + u(1);", {.mode = {ks::Boundary::Constant}, .cval = "10"})(x,
                                                                                                                    y);
  CHECK(holds(y, {12, 4, 12}) && ks::parse_boundary("reflect") == ks::Boundary::Reflect);
  const ks::KernelFamily family(
      "{% macro add_args() %}{{ data_t }}* y{% endmacro %}{% macro add_src(by) %}y[i] += {{ by }};{% endmacro %}");
  family.kernel("add", {{"by", 1}}, ks::DType::Float32)(y);
  CHECK(holds(y, {13, 5, 13}));

  const ks::RaggedArray matrices(x, {{1, 2}, {1, 1}}), vectors(y, {{2}, {1}}),
      sums(std::vector<ks::Shape>{{1}}, ks::DType::Float32);
  ks::RaggedGemv(sums, matrices, vectors, {{.y = 0, .a = 0, .x = 0}, {0, 1, 1}})(2, 0);
  CHECK(holds(sums[0], {124}) && matrices.starts()[1] == 2 && vectors.size() == 2);
}

}  // namespace

void arrays() { use_creation(), use_operations(), use_snippets(); }
