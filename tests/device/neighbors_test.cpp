// Awkward sets, and the comparison with PySPH, are in tests/python/neighbors.
#include <kernsmith/solvers/neighbors.hpp>

#include "fixture.hpp"

ON_EVERY_DEVICE(Neighbors);

namespace nb = ks::neighbors;

TEST_P(Neighbors, AreListedAndSummedOver) {
  const ks::Array points = array<float>({0, 0, 3, 0, 1, 0, 0, -1.5}).reshape({4, 2});
  const nb::Index index(points, {.radius = 2});
  const nb::Lists lists = index.search({}, true);
  EXPECT_THAT(lists.offsets.to_vector<std::int64_t>(), ElementsAre(0, 3, 4, 7, 10));
  EXPECT_THAT(lists.indices.to_vector<int>(), ElementsAre(0, 2, 3, 1, 0, 2, 3, 0, 2, 3));

  const nb::PairSum moment("const real* m, real* sum", "sum[i] += m[j] * r2;");
  const ks::Array sum = zeros<float>(4);
  moment(index, array<float>({1, 10, 100, 1000}), sum);
  EXPECT_THAT(sum.to_vector<float>(), ElementsAre(2350, 0, 3251, 327.25));
}
