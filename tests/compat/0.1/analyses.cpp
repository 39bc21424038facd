// Scattering, neighbors, imaging, factorizations and densities.
#include <fstream>
#include <kernsmith/solvers/imaging.hpp>
#include <kernsmith/solvers/linalg.hpp>
#include <kernsmith/solvers/neighbors.hpp>
#include <kernsmith/solvers/scattering.hpp>
#include <kernsmith/solvers/stats.hpp>
#include <numbers>

#include "check.hpp"

namespace {

void use_scattering() {
  namespace sc = ks::scattering;
  const sc::Model model("guinier", {.device = ks::Device::best()});
  const sc::Points points{.q = {0.01, 0.02}};
  const ks::Values values{{"rg", 30}, {"scale", 2}, {"background", 0}};
  const Numbers intensity =
      model.intensity(points, values, {.cutoff = 0, .dtype = ks::DType::Float64, .accuracy = sc::Accuracy::Low});
  CHECK(near_all(intensity, {2 * std::exp(-0.03), 2 * std::exp(-0.12)}, 1e-12) && sc::models().size() >= 27);
  std::ofstream curve("curve.txt");
  for (const double q : {0.01, 0.02, 0.03, 0.04}) curve << q << " " << 2 * std::exp(-300 * q * q) << " 0.01\n";
  curve.close();
  const sc::Data data = sc::load("curve.txt", {.q_unit = "1/Ang", .columns = {"q", "I", "dI"}});
  const sc::FitResult result = sc::fit(model, data,
                                       {.parameters = {{"rg", 20}, {"background", 0}},
                                        .free = {{"rg", {.lower = 1, .upper = 99}}},
                                        .ties = {{"scale", "rg / 15"}},
                                        .separate = {},
                                        .q_range = {},
                                        .method = sc::FitMethod::Lm,
                                        .seed = 0,
                                        .population = {},
                                        .max_generations = {},
                                        .max_iterations = 99,
                                        .progress = [](const sc::FitProgress& now) { return now.part <= 1; }});
  CHECK(result.converged && near(result.free[0].value, 30, 1e-3) && near(result.tied[0].value, 2, 1e-3));
  CHECK(result.degrees_of_freedom == 3 && result.table().find("rg") != std::string::npos);
}

void use_neighbors() {
  namespace nb = ks::neighbors;
  std::ofstream("points.txt") << "0 5\n1 5\n3 5\n9.5 5\n";
  const nb::Particles particles =
      nb::load("points.txt", ks::Device::best(), {.columns = {"x", "y"}, .load = {.dtype = ks::DType::Float32}});
  const nb::Index index(particles.points, {.radius = 1.2, .h = {}, .radius_scale = 2, .box = {10}});
  const auto [offsets, indices] = index.search({}, true);
  CHECK(holds(offsets, {0, 3, 5, 6, 8}) && holds(indices, {0, 1, 3, 0, 1, 2, 0, 3}) && index.dimensions() == 2);
  const ks::Array total = ks::zeros({4}, ks::DType::Float32);
  nb::PairSum("real* total", "sum += r;", {.before = "real sum = 0;", .after = "total[i] = sum;"})(index, total);
  CHECK(holds(total, {1.5, 1, 0, 0.5}) && holds(index.nearest(2).distances, {0, 0.5, 0, 1, 0, 2, 0, 0.5}));
}

void use_imaging() {
  namespace im = ks::imaging;
  const ks::Array noise = ks::Random(1).uniform({96, 96}, ks::DType::Float32);
  const ks::Array image = im::gaussian_blur(noise, 1.5, {.mode = ks::Boundary::Wrap, .cval = 0, .truncate = 4});
  CHECK(near(mean(image).item<double>(), mean(noise).item<double>()));
  const ks::Array frame =
      im::warp(image, ks::asarray({-1.0f}), ks::asarray({0.5f}), {.order = 3, .mode = ks::Boundary::Wrap});
  const im::MatchOptions match{.region = im::Region{16, 16, 80, 80},
                               .mask = {},
                               .order = 3,
                               .levels = 1,
                               .tolerance = 1e-3,
                               .max_iterations = 50,
                               .min_correlation = 0.8};
  const im::Motion motion = im::Correlator(image, {.match = match, .fields = {"x", "y"}}).correlate(frame);
  CHECK(motion.status == im::Status::Converged && near(motion.u, 1, 0.02) && near(motion.v, -0.5, 0.02));
  const im::SubsetOptions subsets{.match = match, .size = 21, .step = 10, .window = 3, .strain = im::Strain::Small};
  CHECK(near(mean(im::SubsetCorrelator(image, subsets).correlate(frame).u).item<double>(), 1, 0.02));
  const im::Tracker tracker(image, ks::asarray({40.0f, 50.0f}).reshape({1, 2}), {.match = {.levels = 1}, .size = 21});
  CHECK(holds(tracker.track(frame).points, {41, 49.5}, 0.05));
  const im::Deflection deflection{.dx = ks::zeros_like(image) - 1, .dy = ks::zeros_like(image) + 0.5};
  CHECK(max(abs(im::lens(image, deflection, {.pixel_size = {}, .order = 3}) - frame)).item<double>() < 1e-5);
  CHECK(holds(im::normalize(ks::asarray({0.0f, 255.0f})), {-1, 1}));
  CHECK(holds(im::to_gray(ks::asarray({1.0f, 0.0f, 0.0f}).reshape({1, 1, 3}), {.weights = im::rec709}), {0.2125}));
  const ks::Array bands = ks::stack({image, 2 * image});
  CHECK(max(abs(im::pansharpen(bands, image, {.band_axis = 0}) - bands)).item<double>() < 1e-4);
}

void use_numerics() {
  namespace la = ks::linalg;
  const ks::Array a = ks::asarray({2.0, 1.0, 1.0, 2.0}).reshape({2, 2});
  CHECK(holds(la::eigh(a, {.vectors = true, .max_sweeps = 30, .check = true}).eigenvalues, {1, 3}));
  CHECK(holds(la::svd(a, false).s, {3, 1}) && holds(la::pca(a, 1).explained_variance, {1}));
  const la::NmfResult factors = la::nmf(
      a, 1, {.method = la::NmfMethod::Hals, .start = la::NmfStart::Random, .max_steps = 50, .tolerance = 0, .seed = 1});
  CHECK(holds(matmul(factors.w, factors.h), {1.5, 1.5, 1.5, 1.5}) && factors.steps() == 50 && !factors.converged);
  CHECK(holds(la::Tridiagonal(3, {1, 4, 1}).solve(ks::asarray({6.0, 12.0, 14.0}), 0), {1, 2, 3}));
  const ks::Array density =
      ks::stats::kde(ks::asarray({0.0}), ks::asarray({2.0}), {.bandwidth = 2.0, .method = ks::stats::KdeMethod::Exact});
  CHECK(holds(density, {std::exp(-0.5) / std::sqrt(8 * std::numbers::pi)}));
}

}  // namespace

void analyses() { use_scattering(), use_neighbors(), use_imaging(), use_numerics(); }
