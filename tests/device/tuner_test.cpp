#include "base/files.hpp"
#include "fixture.hpp"

namespace {

ON_EVERY_DEVICE(Tunings);

using Outcome = ks::Trial::Outcome;

std::map<std::string, ks::Trial> by_values(const ks::Tuning& tuning) {
  std::map<std::string, ks::Trial> all;
  for (const ks::Trial& trial : tuning.trials) all.emplace(ks::describe(trial.values), trial);
  return all;
}

// It works in place, so a run on data that was not restored would differ from the reference.
const char* const source = R"(
struct Step { float by; int unused; };
__constant__ float offset;
__device__ int launches;
__global__ void k(float* y, const float* same, Step step, cudaTextureObject_t table, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i == 0) launches += MODE == 3 ? 2 : 1;
  if (i >= n + (MODE == 2)) return;
  y[i] += step.by + offset + tex1D<float>(table, 0.5f);
  y[i] = 2 * same[i] + (MODE == 1 && i == 77 ? 0.25f : 0);
})";

TEST_P(Tunings, JudgeCandidatesOnCopiesAndAreUsedAfterwards) {
  const ks::TemporaryFolder folder;
  const std::string file = folder.path() + "/tuned.json";
  const ks::Tunable tunable{
      .source = source, .grid = "ceil(n / B)", .block = "B", .variables = {{"offset", array<float>({10})}}};
  const ks::Array whole = array(counting<float>(203)), y = whole.slice(0, 3, 203);
  const struct {
    float by;
    int unused;
  } step{1, 0};
  const ks::Texture table(array<float>({100}));
  const ks::TuneOptions options{.space = {{"MODE", {0, 1, 2, 3}}, {"B", {32, 4096000}}},
                                .where = {"MODE == 0 or B < n"},
                                .results = file,
                                .expected = {{"y", 2 * (y + 111)}}};
  const ks::Tuning tuning = ks::tune(tunable, options, y, y, step, table, 200);
  EXPECT_EQ(whole.to_vector<float>(), counting<float>(203));
  EXPECT_EQ(ks::describe(tuning.best().values), "B=32 MODE=0");
  EXPECT_TRUE(tuning.best().is_finalist && tuning.best().seconds > 0);
  const auto trials = by_values(tuning);
  EXPECT_EQ(trials.size(), 5);
  EXPECT_EQ(trials.at("B=4096000 MODE=0").outcome, Outcome::Refused);
  EXPECT_THAT(trials.at("B=32 MODE=1").message, "element 77 of 'y' is 382.25, not 382");
  EXPECT_THAT(trials.at("B=32 MODE=2").message, HasSubstr("it writes past the end of"));
  EXPECT_THAT(trials.at("B=32 MODE=3").message, "element 0 of 'launches' is 2, not 1");

  const ks::TunedKernel tuned(tunable, file, device());
  const Warnings warnings;
  tuned(y, y, step, table, 200);
  EXPECT_EQ(y[-1].item<float>(), 2 * (202 + 111));
  EXPECT_EQ(warnings.text, "");
  const ks::Array longer = zeros<float>(1000);
  tuned(longer, longer, step, table, 1000);
  tuned(longer, longer, step, table, 999);
  EXPECT_THAT(longer.slice(0, 998, 1000).to_vector<float>(), ElementsAre(666, 222));
  EXPECT_EQ(
      warnings.text,
      "'k' runs with B=32 MODE=0, from a tuning for another size: y float32 (200,), same float32 (200,), n=200\n");
  tuned.set("offset", array<float>({-101}));
  tuned(longer, longer, step, table, 1000);
  EXPECT_EQ(longer[-1].item<float>(), 444);
}

TEST(Tuner, NamesMistakesBeforeAnyWork) {
  const ks::Device cpu("cpu");
  const ks::Array y = ks::zeros({4}, ks::DType::Float32, cpu);
  const auto refusal = [&](const ks::TuneOptions& options, const std::string& block = "B") {
    return message_of([&] {
      ks::tune({.source = "__global__ void k(float* y, int n) {}", .threads = "n", .block = block}, options, y, 4);
    });
  };
  const decltype(ks::TuneOptions::space) space{{"B", {1, 2}}};
  EXPECT_THAT(refusal({}), HasSubstr("the space is empty"));
  EXPECT_THAT(refusal({.space = {{"B", {1, 1}}}}), HasSubstr("B=1 is in the space twice"));
  EXPECT_THAT(refusal({.space = space, .where = {"B > n"}}), HasSubstr("none of the 2 combinations"));
  EXPECT_THAT(refusal({.space = space, .where = {"C > 1"}}),
              HasSubstr("'C' is neither a value nor an integer parameter; there are B, n"));
  EXPECT_THAT(refusal({.space = space, .where = {"1 / (B - 1)"}}), HasSubstr("with B=1, where: "));
  EXPECT_THAT(refusal({.space = space}, "B *"), HasSubstr("block: "));
  EXPECT_THAT(refusal({.space = space, .budget = 0}), HasSubstr("the budget is 0"));
  EXPECT_THAT(refusal({.space = space, .expected = {{"y", y.slice(0, 0, 3)}}}), HasSubstr("shape (3,)"));
  EXPECT_THAT(refusal({.space = space, .ignore = {"z"}}), HasSubstr("cannot ignore 'z'"));
  const std::vector<ks::Value> many(ks::Value(counting<int>(1001)).get_if<ks::Value::List>()[0]);
  EXPECT_THAT(refusal({.space = {{"B", many}, {"C", many}}}), HasSubstr("more than a million"));
}

}  // namespace
