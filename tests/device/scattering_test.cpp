#include <cmath>
#include <kernsmith/solvers/scattering.hpp>
#include <numbers>

#include "fixture.hpp"

// The C++ face. The solver itself is tested from Python, beside NumPy, scipy and sasmodels.
namespace {

namespace sas = ks::scattering;

double sphere_intensity(double q, double radius) {
  const double x = q * radius, factor = 3 * (std::sin(x) - x * std::cos(x)) / (x * x * x);
  return 25e-4 * 4 / 3 * std::numbers::pi * std::pow(radius, 3) * factor * factor + 0.001;
}

ON_EVERY_DEVICE(Scattering);

TEST_P(Scattering, ABatchHasARowForEachSet) {
  const sas::Model model("sphere", {.device = device()});
  const sas::Points points{.q = {0.03, 0.0, -0.06}, .qy = {0.04, 0.02, 0.08}};
  const std::vector<ks::Values> batch{{}, {{"radius", 35}}};
  const std::vector<double> rows = model.intensities(points, batch, {.dtype = ks::DType::Float64});
  ASSERT_EQ(rows.size(), 6);
  for (std::size_t i = 0; i < rows.size(); ++i)
    EXPECT_NEAR(rows[i] / sphere_intensity(std::hypot(points.q[i % 3], points.qy[i % 3]), i < 3 ? 50 : 35), 1, 1e-11);
  EXPECT_THAT([&] { model.intensity({.q = {0.1}, .qy = {0.1, 0.2}}); },
              testing::ThrowsMessage<ks::ArgumentError>(HasSubstr("qy has 2")));
  EXPECT_THAT([&] { model.intensity({.q = {0.1, 0.2, 0.3}, .dq = {0.1, 0.2}}); },
              testing::ThrowsMessage<ks::ArgumentError>(HasSubstr("dq has 2 values")));
}

TEST_P(Scattering, AFitFindsTheRadius) {
  sas::Data data{.uncertainty = {0.5}};
  for (int i = 1; i < 40; ++i) data.intensity.push_back(sphere_intensity(data.points.q.emplace_back(0.004 * i), 42));
  const sas::Model model("sphere", {.device = device()});
  const sas::FitResult result = sas::fit(model, data, {.free = {{"radius", {10, 100}}, {"scale"}}});
  EXPECT_TRUE(result.converged);
  EXPECT_NEAR(result.free[0].value, 42, 1e-7);
  EXPECT_NEAR(result.free[1].value, 1, 1e-7);
  data.intensity.pop_back();
  EXPECT_THROW(sas::fit(model, data, {.free = {{"radius"}}}), ks::ArgumentError);
}

}  // namespace
