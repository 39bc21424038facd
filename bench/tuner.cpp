// Tuning a tiled product: all candidates, a part of them under a budget, and all of them one by one.
#include <cmath>

#include "measure.hpp"

namespace bench {
namespace {

constexpr int n = 2048;

struct Product {
  ks::Tunable tunable = ks::Tunable::from_file(KERNSMITH_EXAMPLES "/matmul.cu",
                                               {.grid = "ceil(n / (BX * TX)), ceil(n / (BY * TY))", .block = "BX, BY"});
  ks::Device device{"cuda:0"};
  ks::Array a = ks::asarray(random_floats(n * n, 1), device).reshape({n, n});
  ks::Array b = ks::asarray(random_floats(n * n, 2), device).reshape({n, n});
  ks::Array c = ks::zeros_like(a);
  ks::Array right = ks::matmul(a.astype(ks::DType::Float64), b.astype(ks::DType::Float64)).astype(ks::DType::Float32);

  ks::Tuning tune(std::optional<double> budget, unsigned shuffle) const {
    ks::TuneOptions options{.space = {{"BX", {8, 16, 32}},
                                      {"BY", {4, 8, 16, 32}},
                                      {"TX", {1, 2, 4, 8}},
                                      {"TY", {1, 2, 4, 8}},
                                      {"BK", {4, 8, 16, 32}}},
                            .where = {"BX * BY <= 512", "4 * BK * (BX * TX + BY * TY + 1) <= 48 * 1024"},
                            .budget = budget,
                            .expected = {{"c", right}}};
    // The search is seeded, and so goes another way only through a space in another order.
    for (unsigned i = 0; i < 13 * shuffle; ++i)
      std::ranges::next_permutation(options.space, {}, [](const auto& value) { return value.first; });
    c.assign(0);
    ks::clear_cache();
    return ks::tune(tunable, options, c, a, b, n);
  }

  // Compiles, checks one launch, and returns the median of `rounds` more.
  double time(const ks::Values& values, int rounds) const {
    const auto value = [&](const char* name) { return *values.at(name).get_if<std::int64_t>(); };
    const auto tiles = [&](const char* block, const char* each) { return (n - 1) / (value(block) * value(each)) + 1; };
    const ks::Kernel kernel = ks::Program(tunable.source, {.values = values}).kernel("matmul", device);
    const ks::Geometry geometry{.grid = {tiles("BX", "TX"), tiles("BY", "TY")}, .block = {value("BX"), value("BY")}};
    c.assign(0);
    kernel(geometry, c, a, b, n);
    require(ks::max(ks::abs(c - right)).item<float>() < 1e-2, ks::describe(values));
    std::vector<double> times;
    for (int round = 0; round < rounds; ++round) {
      const ks::Event start = device.queue().record();
      kernel(geometry, c, a, b, n);
      times.push_back(device.queue().record().seconds_since(start));
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
  }
};

}  // namespace

void tuner() {
  const Product product;
  const ks::Tuning all = product.tune({}, 0);
  require(all.trials.size() == all.candidates && all.trials.back().outcome == ks::Trial::Outcome::Ok,
          "every candidate works");
  const double best = product.time(all.best().values, 31);
  fmt::print("all {} candidates: {:.1f} s; the best is {}, {:.1f} us\n", all.candidates, all.seconds,
             ks::describe(all.best().values), 1e6 * best);
  for (unsigned shuffle = 0; shuffle < 10; ++shuffle) {
    // Ending the workers takes a moment beyond the budget.
    const ks::Tuning some = product.tune(0.18 * all.seconds, shuffle);
    fmt::print("under a budget: {:.1f} s ({:.3f} of that), {} candidates; {} takes {:.3f} times the best\n",
               some.seconds, some.seconds / all.seconds, some.trials.size(), ks::describe(some.best().values),
               product.time(some.best().values, 31) / best);
  }
  ks::clear_cache();
  double fastest = INFINITY;
  const double one_by_one = seconds([&] {
    for (const ks::Trial& trial : all.trials) fastest = std::min(fastest, product.time(trial.values, 1));
  });
  fmt::print("one by one: {:.1f} s (ratio {:.2f}); its best takes {:.1f} us\n", one_by_one, one_by_one / all.seconds,
             1e6 * fastest);
}

}  // namespace bench
