// Hard inputs, and the comparisons with LAPACK, scipy and scikit-learn, are in tests/python/numerics.
#include <kernsmith/solvers/linalg.hpp>
#include <kernsmith/solvers/snp.hpp>
#include <kernsmith/solvers/stats.hpp>

#include "fixture.hpp"

ON_EVERY_DEVICE(Numerics);

using testing::FloatNear;

TEST_P(Numerics, SolveATridiagonalSystem) {
  const ks::Array rhs = array<float>({6, 12, 14});
  ks::linalg::Tridiagonal(3, {1, 4, 1}).solve_in_place(rhs);
  EXPECT_THAT(rhs.to_vector<float>(), ElementsAre(FloatNear(1, 1e-6), FloatNear(2, 1e-6), FloatNear(3, 1e-6)));
}

TEST(NumericsOnCpu, FactorAndEstimate) {
  const ks::Device cpu("cpu");
  const ks::Array matrix = ks::asarray({2.0F, 1.0F, 1.0F, 2.0F}, cpu).reshape({2, 2});
  EXPECT_THAT(ks::linalg::eigvalsh(matrix).to_vector<float>(), ElementsAre(FloatNear(1, 1e-6), FloatNear(3, 1e-6)));
  EXPECT_THROW(ks::linalg::svdvals(matrix, {.max_sweeps = 1}), ks::ConvergenceError);
  EXPECT_NEAR(ks::linalg::nmf(matrix, 1).residuals.back(), std::sqrt(0.1), 1e-6);
  const ks::Array zero = ks::asarray({0.0F}, cpu);
  EXPECT_NEAR(ks::stats::kde(zero, zero, {.bandwidth = 2.0}).item<double>(), 0.19947114, 1e-7);
}

TEST(NumericsOnCpu, FollowADelayedSpike) {
  const ks::snp::System system(
      {{.name = "n", .spikes = 2, .rules = {"a+/a -> a; 2"}}, {"out", ks::snp::NeuronKind::Output}}, {{"n", "out", 3}});
  const ks::snp::Runs runs = ks::snp::run(system, {.keep_trains = true, .device = ks::Device("cpu")});
  EXPECT_THAT(runs.trains.value().to_vector<int>(), ElementsAre(0, 0, 3, 0, 0, 3));
}
