// Tuning a tiled product: all candidates, a part of them under a budget, and one by one.
#include <cmath>

#include "measure.hpp"

namespace bench {
namespace {

constexpr int n = 2048;

struct Product {
  ks::Device device;
  ks::Tunable tunable = ks::Tunable::from_file(KERNSMITH_EXAMPLES "/matmul.cu",
                                               {.grid = "ceil(n / (BX * TX)), ceil(n / (BY * TY))", .block = "BX, BY"});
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
    return median(times);
  }
};

void under_a_budget(const Product& product, const ks::Tuning& all, double best) {
  std::vector<double> found, shares;
  std::vector<std::size_t> tried;
  for (unsigned shuffle = 0; shuffle < (request().is_long ? 11U : 3U); ++shuffle) {
    // Ending the workers takes a moment beyond the budget.
    const ks::Tuning some = product.tune(0.18 * all.seconds, shuffle);
    found.push_back(product.time(some.best().values, 31));
    shares.push_back(some.seconds / all.seconds);
    tried.push_back(some.trials.size());
  }
  const auto close = std::ranges::count_if(found, [&](double time) { return time <= 1.05 * best; });
  report({.work = "The kernel found in a fifth of the time",
          .figure = 1e6 * median(found),
          .unit = "µs",
          .peer = "the best of all",
          .peer_figure = 1e6 * best,
          .target = target_on("cuda", "at most 1.05x"),
          .note = fmt::format("the median of {} searches, of which {} came within 5% and the worst {:.0f}% above; they "
                              "tried {} to {} candidates in at most {:.1f} s, or {:.0f}% of the time",
                              found.size(), close, 100 * (std::ranges::max(found) / best - 1), std::ranges::min(tried),
                              std::ranges::max(tried), std::ranges::max(shares) * all.seconds,
                              100 * std::ranges::max(shares))});
}

void one_by_one(const Product& product, const ks::Tuning& all) {
  // The trials come in the order of their times, which differs from run to run.
  std::vector<ks::Trial> sample = all.trials;
  std::ranges::sort(sample, {}, [](const ks::Trial& trial) { return ks::describe(trial.values); });
  std::shuffle(sample.begin(), sample.end(), std::mt19937(1));
  if (!request().is_long && sample.size() > 48) sample.erase(sample.begin() + 48, sample.end());
  ks::clear_cache();
  double fastest = INFINITY;
  const double time = seconds([&] {
    for (const ks::Trial& trial : sample) fastest = std::min(fastest, product.time(trial.values, 1));
  });
  const std::string target = target_on("cuda", "at least 4x");
  report({.work = fmt::format("Tuning {} candidates", all.candidates),
          .figure = all.seconds,
          .unit = "s",
          .peer = "one by one",
          .peer_figure = time * static_cast<double>(all.trials.size()) / static_cast<double>(sample.size()),
          .target = target,
          .headline = !target.empty(),
          .note = sample.size() < all.trials.size()
                      ? fmt::format("one by one is scaled from a random sample of {}", sample.size())
                      : fmt::format("the best found one by one takes {:.0f} µs", 1e6 * fastest)});
}

}  // namespace

void tuner(const ks::Device& device) {
  const Product product{device};
  const ks::Tuning all = product.tune({}, 0);
  require(all.trials.size() == all.candidates && all.trials.back().outcome == ks::Trial::Outcome::Ok,
          "every candidate works");
  const double best = product.time(all.best().values, 31);
  report(
      {.work = "The best kernel of all", .figure = 1e6 * best, .unit = "µs", .note = ks::describe(all.best().values)});
  one_by_one(product, all);
  under_a_budget(product, all, best);
}

}  // namespace bench
