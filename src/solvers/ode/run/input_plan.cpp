#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/ode/run/job.hpp"

namespace kernsmith::ode {
namespace {

void check_draw(const Draw& draw) {
  const bool has_bounds = draw.kind == Draw::Uniform || draw.kind == Draw::LogUniform;
  const std::string name = printable(draw.name);
  if (!std::isfinite(draw.a) || !std::isfinite(draw.b)) fail<ArgumentError>("the draw of {} is not finite", name);
  if (has_bounds && draw.a > draw.b)
    fail<ArgumentError>("the draw of {} has the bounds {} and {}, in the wrong order", name, draw.a, draw.b);
  if (!has_bounds && draw.b < 0) fail<ArgumentError>("the draw of {} has a negative standard deviation", name);
  if ((draw.kind == Draw::LogUniform || draw.kind == Draw::LogNormal) && draw.a <= 0)
    fail<ArgumentError>("the logarithmic draw of {} needs a number above 0, not {}", name, draw.a);
}

void check_table(const Table& table) {
  if (table.values.ndim() != 2 || table.values.shape()[1] != std::ssize(table.columns)) {
    fail<ArgumentError>("the table has the shape {}, and needs a row for each run and {}",
                        format_shape(table.values.shape()), format_count(table.columns.size(), "column"));
  }
  if (is_complex(table.values.dtype())) fail<ArgumentError>("the table has complex numbers");
}

}  // namespace

// From the part that counts fastest to the one that counts slowest.
InputPlan::InputPlan(const Sweep& sweep) {
  const auto multiply = [&](std::int64_t count, std::string_view what) {
    if (count < 1) fail<ArgumentError>("the sweep has no runs: there are {} {}", count, what);
    if (count > (std::int64_t{1} << 40) / runs) fail<ArgumentError>("the sweep has more than 2^40 runs");
    runs *= count;
  };
  const auto put_first = [&](const std::string& name, std::array<std::int64_t, 3> words,
                             const std::vector<double>& own) {
    if (names.size() == max_inputs) fail<ArgumentError>("the sweep sets more than {} names", max_inputs);
    names.insert(names.begin(), name);
    columns.insert(columns.begin(), {words[0], words[1], words[2], std::ssize(numbers)});
    numbers.insert(numbers.end(), own.begin(), own.end());
  };
  for (const auto& [name, value] : sweep.values) {
    if (std::isnan(value)) fail<ArgumentError>("{} is set to NaN", printable(name));
    put_first(name, {1, 1, 1}, {value});
  }
  multiply(sweep.repeats, "repeats");
  if (sweep.samples != 1 && sweep.random.empty())
    fail<ArgumentError>("there are samples, but nothing random to draw; for runs that differ in noise, give repeats");
  for (std::int64_t i = std::ssize(sweep.random) - 1; i >= 0; --i) {
    const Draw& draw = sweep.random[i];
    check_draw(draw);
    put_first(draw.name, {2 + static_cast<int>(draw.kind), runs, i}, {draw.a, draw.b});
  }
  multiply(sweep.samples, "samples");
  for (auto axis = sweep.grid.rbegin(); axis != sweep.grid.rend(); ++axis) {
    put_first(axis->name, {1, runs, std::ssize(axis->values)}, axis->values);
    multiply(std::ssize(axis->values), "values of " + printable(axis->name));
  }
  runs_per_row = runs;
  if (sweep.table) {
    check_table(*sweep.table);
    const auto width = std::ssize(sweep.table->columns);
    for (std::int64_t c = width - 1; c >= 0; --c) {
      put_first(sweep.table->columns[c], {0, runs, width}, {});
      columns[3] = c;
    }
    multiply(sweep.table->values.shape()[0], "rows in its table");
  }
  swept = names.size() - sweep.values.size();
  is_single = swept == 0 && runs == 1;
}

}  // namespace kernsmith::ode
