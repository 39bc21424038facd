#include "base/kernel_forms.hpp"
#include "fixture.hpp"

namespace {

ON_EVERY_DEVICE(Ragged);

TEST_P(Ragged, ItemsShareTheFlatArray) {
  const ks::RaggedArray items(
      {array<int>({1, 2, 3, 4, 5, 6}).reshape({2, 3}).transpose(), zeros<int>(0), array<int>({7}).reshape({})});
  EXPECT_THAT(items.data().to_vector<int>(), ElementsAre(1, 4, 2, 5, 3, 6, 7));
  EXPECT_THAT(items.layout().to_vector<std::int64_t>(), ElementsAre(0, 3, 2, 6, 0, 1, 6, 1, 1));
  items[-1] += 10;
  EXPECT_EQ(items.data()[6].item<int>(), 17);
  EXPECT_THAT(items.items().at(0).shape(), ElementsAre(3, 2));
  EXPECT_THAT(message_of([&] { items[3]; }), HasSubstr("has no item 3"));
  EXPECT_THAT(message_of([&] { ks::RaggedArray(items.data(), {{4}}, {4}); }), HasSubstr("does not lie within its 7"));
  EXPECT_THAT(message_of([&] { ks::RaggedArray(items.data(), {{4}}); }), HasSubstr("have 4 elements"));
  EXPECT_THAT(message_of([&] { ks::RaggedArray({zeros<int>(1), zeros<float>(1)}); }), HasSubstr("item 1"));
}

// Small whole numbers make every order of the additions exact. Tiny matrices, one for each output, have a kernel of
// their own on a GPU.
template <class T>
void compare_with_loops(const ks::Device& device, unsigned seed, bool are_tiny = false) {
  std::mt19937 generator(seed);
  const auto side = [&]() -> std::int64_t {
    if (are_tiny)
      return generator() % 4 == 0 ? generator() % 5 * 8 : generator() % std::array{4U, 33U}[generator() % 2];
    return generator() % std::array{3U, 10U, 70U, 70U, 600U}[generator() % 5];
  };
  const auto filled = [&](const std::vector<ks::Shape>& shapes) {
    const ks::RaggedArray ragged(shapes, ks::dtype_of<T>(), device);
    std::vector<T> values(ragged.data().size());
    for (T& value : values) value = static_cast<T>(generator() % 9) - 4;
    ragged.data().assign(ks::asarray(values, device));
    return std::pair(ragged, values);
  };
  std::vector<ks::Shape> outputs(60), vectors(40), matrices;
  for (ks::Shape& shape : outputs) shape = {side()};
  for (ks::Shape& shape : vectors) shape = {side()};
  std::vector<ks::GemvTerm> terms(are_tiny ? 60 : 100);
  for (ks::GemvTerm& term : terms) {
    term = {static_cast<int>(generator() % 60), std::ssize(matrices), static_cast<int>(generator() % 40)};
    if (are_tiny) term.y = term.a ^ int { term.a >= 50 };
    matrices.push_back({outputs[term.y][0], vectors[term.x][0]});
  }
  if (!are_tiny) terms.push_back(terms[0]);
  const auto [y, start] = filled(outputs);
  const auto [a, a_values] = filled(matrices);
  const auto [x, x_values] = filled(vectors);
  std::vector<T> sums(start.size());
  for (const ks::GemvTerm& term : terms) {
    const std::int64_t columns = matrices[term.a][1];
    for (std::int64_t i = 0; i < matrices[term.a][0] * columns; ++i)
      sums[y.starts()[term.y] + i / columns] +=
          a_values[a.starts()[term.a] + i] * x_values[x.starts()[term.x] + i % columns];
  }
  const ks::RaggedGemv gemv(y, a, x, terms);
  const ks::Scalar alpha(1.0, device);
  const ks::Plan plan(device);
  plan.record([&] { gemv(alpha, 0.5); });
  if (are_tiny && device.info().has_warps && ks::takes_gpu_form(device)) {
    EXPECT_THAT(plan.dot(), HasSubstr("ragged_bundles"));
  }
  alpha.set(-2);
  plan.run(2);
  std::vector<T> expected = start;
  for (std::size_t i = 0; i < sums.size(); ++i) expected[i] = start[i] / 4 - 3 * sums[i];
  EXPECT_TRUE(y.data().template to_vector<T>() == expected) << seed;
  y.data().assign(NAN);
  gemv();
  EXPECT_TRUE(y.data().template to_vector<T>() == sums) << seed;
}

TEST_P(Ragged, ProductsEqualPlainLoops) {
  for (unsigned seed = 0; seed < 4; ++seed) compare_with_loops<float>(device(), seed);
  compare_with_loops<double>(device(), 4);
  for (unsigned seed = 5; seed < 9; ++seed) compare_with_loops<float>(device(), seed, true);
  compare_with_loops<double>(device(), 9, true);
}

TEST_P(Ragged, ProductsWorkInOneBufferAndKeepNanToItsRow) {
  const ks::Array all = array<float>({1, 2, NAN, 4, 5, 6, -1, 10, 100, -1, -1, -1, NAN});
  const ks::RaggedArray a(all, {{3, 2}}, {0}), x(all, {{2}}, {7}), y(all, {{3}}, {9});
  ks::RaggedGemv(y, a, x)();
  EXPECT_THAT(y[0].to_vector<float>(), ElementsAre(210, ::testing::IsNan(), 650));
  EXPECT_THAT(message_of([&] { ks::RaggedGemv(ks::RaggedArray(all, {{3}}, {8}), a, x); }),
              HasSubstr("x[0] overlaps y[0]"));
  EXPECT_THAT(message_of([&] { ks::RaggedGemv(ks::RaggedArray(all, {{3}, {1}}, {9, 11}), a, x, {}); }),
              HasSubstr("y[0] overlaps y[1]"));
  EXPECT_THAT(message_of([&] { ks::RaggedGemv(x, a, y); }), HasSubstr("y[0] (2,) = a[0] (3, 2) @ x[0] (3,)"));
  EXPECT_THAT(message_of([&] { ks::RaggedGemv(y, a, x, {{0, 1, 0}}); }), HasSubstr("names a[1]"));
  const ks::RaggedArray none(std::vector<ks::Shape>(), ks::DType::Float32, device());
  ks::RaggedGemv(none, none, none)();
}

}  // namespace
