// The comparisons with scipy and with real photographs are in tests/python/imaging.
#include <cmath>
#include <kernsmith/solvers/imaging.hpp>

#include "fixture.hpp"

ON_EVERY_DEVICE(Imaging);

namespace im = ks::imaging;

TEST_P(Imaging, CorrelationFindsWhatAWarpDid) {
  std::vector<float> pixels;
  for (int y = 0; y < 64; ++y) {
    for (int x = 0; x < 80; ++x) pixels.push_back(float(std::sin(0.4 * x + std::cos(0.2 * y)) + std::sin(0.3 * y)));
  }
  const ks::Array reference = array<float>(pixels).reshape({64, 80});
  const ks::Array frame =
      im::warp(reference, array<float>({-1.25}), array<float>({0.5}), {.mode = ks::Boundary::Mirror});
  const im::Correlator correlator(reference, {.match = {.region = im::Region{10, 10, 70, 54}}});
  const im::Motion motion = correlator.correlate(frame);
  EXPECT_TRUE(motion.converged());
  EXPECT_NEAR(motion.u, 1.25, 0.005);
  EXPECT_NEAR(motion.v, -0.5, 0.005);
  EXPECT_THROW(correlator.correlate(frame.transpose()), ks::ArgumentError);
}
