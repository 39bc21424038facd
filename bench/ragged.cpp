// Ragged products against the bandwidth of a copy.
#include <cmath>

#include "measure.hpp"

namespace bench {
namespace {

struct Mix {
  const char* name;
  int least_rows, most_rows, least_columns, most_columns;
  int terms;  ///< For each output.
  bool is_main = false;
};

constexpr int matrices = 20000;

// Several sets of matrices take turns, so that none is still in the cache when its turn comes.
void time_mix(const ks::Device& device, const Mix& mix, double bandwidth) {
  std::minstd_rand generator(7);
  const auto between = [&](int least, int most) {
    return std::uniform_int_distribution<std::int64_t>(least, most)(generator);
  };
  std::vector<ks::Shape> outputs(matrices / mix.terms), shapes, vectors(matrices);
  for (ks::Shape& shape : outputs) shape = {between(mix.least_rows, mix.most_rows)};
  for (ks::Shape& shape : vectors) shape = {between(mix.least_columns, mix.most_columns)};
  std::vector<ks::GemvTerm> terms;
  for (std::int64_t i = 0; i < matrices; ++i) {
    terms.push_back({i / mix.terms, i, between(0, matrices - 1)});
    shapes.push_back({outputs[terms.back().y][0], vectors[terms.back().x][0]});
  }
  const ks::RaggedArray y(outputs, ks::DType::Float32, device), x(vectors, ks::DType::Float32, device);
  ks::Random random(1, device);
  x.data().assign(random.normal(x.data().shape()));
  std::vector<ks::RaggedArray> sets;
  std::vector<ks::RaggedGemv> products;
  for (std::int64_t held = 0; held < 1 << 29 && sets.size() < 100; held += 4 * sets.back().data().size()) {
    const ks::RaggedArray& a = sets.emplace_back(shapes, ks::DType::Float32, device);
    a.data().assign(random.normal(a.data().shape()));
    products.emplace_back(y, a, x, terms);
  }
  const int passes = device.info().is_gpu ? 16 : 1;
  const ks::Plan plan(device);
  plan.record([&] {
    for (const ks::RaggedGemv& product : products) product();
  });
  const double seconds =
      medians(7, {[&] { plan.run(passes), device.synchronize(); }})[0] / passes / static_cast<double>(sets.size());

  const auto a_values = sets.back().data().to_vector<float>(), x_values = x.data().to_vector<float>(),
             got = y.data().to_vector<float>();
  std::vector<double> expected(got.size());
  for (const ks::GemvTerm& term : terms) {
    const ks::Shape& shape = shapes[term.a];
    for (std::int64_t i = 0; i < shape[0] * shape[1]; ++i) {
      expected[y.starts()[term.y] + i / shape[1]] +=
          double{a_values[sets.back().starts()[term.a] + i]} * x_values[x.starts()[term.x] + i % shape[1]];
    }
  }
  for (std::size_t i = 0; i < got.size(); ++i) require(std::abs(got[i] - expected[i]) < 1e-3, mix.name);
  const double bytes = 4.0 * static_cast<double>(a_values.size() + x_values.size() + got.size());
  const std::string target = mix.is_main ? target_on("cuda", "at least 70%") : "";
  report(against_copy({.work = fmt::format("gemv, {}", mix.name),
                       .figure = 1e6 * seconds,
                       .unit = "µs",
                       .target = target,
                       .headline = !target.empty(),
                       .note = fmt::format("{:.0f} MB", bytes / 1e6)},
                      1e6 * bytes / bandwidth, bandwidth));
}

}  // namespace

void ragged(const ks::Device& device) {
  const double bandwidth = ks::copy_bandwidth(device);
  for (const Mix& mix :
       {Mix{"sides of 1 to 64", 1, 64, 1, 64, 1, true}, Mix{"sides of 1 to 64, 4 terms an output", 1, 64, 1, 64, 4},
        Mix{"sides of 8 to 128", 8, 128, 8, 128, 1}, Mix{"sides of 1 to 32", 1, 32, 1, 32, 1},
        Mix{"50 to 500 rows, 1 to 8 columns", 50, 500, 1, 8, 1},
        Mix{"1 to 8 rows, 50 to 500 columns", 1, 8, 50, 500, 1}})
    time_mix(device, mix, bandwidth);
}

}  // namespace bench
