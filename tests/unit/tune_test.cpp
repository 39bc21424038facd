#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <kernsmith/error.hpp>

#include "io/plot.hpp"
#include "tune/search.hpp"

namespace {

namespace ks = kernsmith;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(Formulas, FollowPythonsRules) {
  const ks::Values values{{"B", 48}, {"T", "float"}, {"on", true}};
  const auto counts = [&](const std::string& text) { return ks::detail::Formula("it", text).counts({&values}, 9); };
  EXPECT_THAT(counts("ceil(100 / B), 100 // B, -7 % 3, 2 ** 3 << 1, B & 16, min(B, 3, 9), on + (T == float), log2(8)"),
              ElementsAre(3, 2, 2, 16, 16, 3, 2, 3));
  EXPECT_THAT(counts("B < 0 && 1 / 0, not T != double || B > 1"), ElementsAre(0, 1));
  for (const char* bad : {"100 / B", "-1", "T + 1", "f(1)", "1], [2", "B[0]", "1e300"})
    EXPECT_THROW(counts(bad), ks::ArgumentError) << bad;
}

TEST(SpeedModels, FollowASlopeAndACliff) {
  const auto hill = [](float x) { return 10 - 0.1 * (x - 5) * (x - 5); };
  std::vector<ks::detail::Sample> samples;
  for (const float x : {0.0F, 2.0F, 4.0F, 6.0F, 8.0F}) samples.push_back({{x}, hill(x)});
  for (const float x : {9.0F, 10.0F}) samples.push_back({{x}, 0});
  const ks::detail::SmoothModel smooth(samples, {10});
  for (const float x : {3.0F, 5.0F, 7.0F}) EXPECT_NEAR(smooth.forecast({x}).mean, hill(x), 0.1) << x;
  EXPECT_GT(smooth.forecast({15}).deviation, 5 * smooth.forecast({4}).deviation);
  std::minstd_rand generator(7);
  const ks::detail::Forest forest(samples, generator);
  EXPECT_NEAR(forest.forecast({8}), hill(8), 1e-9);
  EXPECT_EQ(forest.forecast({9.5}), 0);
}

// A smooth valley with a cliff of failures beside its lowest point, which lies elsewhere for each seed.
TEST(Search, FindsTheBestOfAThousandInAHundredTrials) {
  const std::vector<ks::Value> powers{1, 2, 4, 8, 16, 32};
  const ks::Tunable tunable;
  const ks::TuneOptions options{.space = {{"A", powers}, {"B", powers}, {"C", powers}, {"D", powers}}};
  const ks::detail::Space space(tunable, options);
  const std::vector<std::size_t> numbers = space.candidates({});
  for (std::size_t seed = 0; seed < 8; ++seed) {
    const std::vector<std::size_t> best = space.choices(seed * 487 % numbers.size());
    ks::detail::Search search(space, options, numbers, true);
    bool is_found = false;
    for (int trial = 0; trial < 100 && !is_found; ++trial) {
      const std::size_t candidate = search.next(INFINITY).value();
      const std::vector<std::size_t> chosen = space.choices(candidate);
      double seconds = 1;
      for (int i = 0; i < 4; ++i)
        seconds += 0.1 * std::pow(static_cast<double>(chosen[i]) - static_cast<double>(best[i]), 2);
      search.report(candidate, chosen[0] + chosen[1] > best[0] + best[1] + 1 ? std::nullopt : std::optional(seconds));
      is_found = chosen == best;
    }
    EXPECT_TRUE(is_found) << seed;
  }
}

// All are equally fast, and those with a large A take long to try.
TEST(Search, PrefersWhatIsQuickToTry) {
  const std::vector<ks::Value> powers{1, 2, 4, 8, 16, 32};
  const ks::Tunable tunable;
  const ks::TuneOptions options{.space = {{"A", powers}, {"B", powers}, {"C", powers}}};
  const ks::detail::Space space(tunable, options);
  const std::vector<std::size_t> numbers = space.candidates({});
  ks::detail::Search search(space, options, numbers, true);
  int slow_ones = 0;
  for (int trial = 0; trial < 50; ++trial) {
    const std::size_t candidate = search.next(5).value();
    const bool is_slow = space.choices(candidate)[0] >= 3;
    search.report(candidate, 1, is_slow ? 10 : 0.1);
    slow_ones += is_slow;
  }
  EXPECT_LT(slow_ones, 10);
}

TEST(Plots, PlacePointsAndKeepTextAsText) {
  const ks::io::PlotSeries line{.name = "<a>&\xff", .x = {0, 1, 2, 3, 4}, .y = {1, 10, NAN, -1, 100}};
  const std::string svg = ks::io::draw_svg("t", {{{"x"}, {"y", true}, {line}}, {}}, 2);
  // The frame is 320 by 228, of which the data takes all but a 27th at each end.
  EXPECT_THAT(svg, HasSubstr("d=\"M75.9 245.6L149.9 140.0M372.1 34.4\""));
  EXPECT_THAT(svg, HasSubstr("&#60;a&#62;&#38;?"));
  EXPECT_THAT(svg, Not(HasSubstr("nan")));
}

}  // namespace
