#include "solvers/scattering/smearing/smearing.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"

namespace kernsmith::scattering {
namespace {

constexpr std::size_t max_points = 1 << 26;

class Sharp final : public Smearing {
 public:
  explicit Sharp(const Points& points) : Smearing(points.q.size()), grid_(points.q, points.qy) {}

  std::size_t grid_size() const override { return size(); }
  std::vector<double> apply(const Curves& curves) override { return curves.on(grid_); }

 private:
  Grid grid_;
};

void check_values(std::string_view name, const std::vector<double>& values, bool may_be_negative) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::abs(values[i]) <= 1e6 && (may_be_negative || values[i] >= 0)) continue;
    fail<ArgumentError>("{}[{}] is {}; expected a number from {} to 1e6", name, i, values[i],
                        may_be_negative ? "-1e6" : "0");
  }
}

// Gives it a value for each point, and tells whether any is not zero.
bool expand(std::string_view name, std::vector<double>& values, std::size_t count) {
  check_values(name, values, false);
  if (values.size() > 1 && values.size() != count)
    fail<ArgumentError>("{} has {} values; expected one, or one for each of the {} points", name, values.size(), count);
  values.resize(count, values.empty() ? 0 : values.front());
  return std::ranges::any_of(values, [](double value) { return value > 0; });
}

}  // namespace

std::unique_ptr<Smearing> make_smearing(Points points, Accuracy accuracy) {
  const std::size_t count = points.q.size();
  const bool is_2d = points.is_2d();
  if (count > max_points) fail<ArgumentError>("there are {} points; expected at most 2^26", count);
  if (is_2d && points.qy.size() != count)
    fail<ArgumentError>("qx has {} values, and qy has {}", count, points.qy.size());
  check_values(is_2d ? "qx" : "q", points.q, is_2d);
  check_values("qy", points.qy, true);
  const bool has_radial = expand(is_2d ? "dqx" : "dq", points.dq, count);
  const bool has_tangential = expand("dqy", points.dq_tangential, count);
  const bool has_length = expand("the slit's length", points.slit_length, count);
  const bool has_slit = expand("the slit's width", points.slit_width, count) || has_length;
  if (is_2d && has_slit) fail<ArgumentError>("a slit is only for 1-D");
  if (!is_2d && has_tangential) fail<ArgumentError>("a tangential resolution is only for 2-D");
  if (has_slit && has_radial) fail<ArgumentError>("expected dq or a slit, and got both");
  if (!has_radial && !has_tangential && !has_slit) return std::make_unique<Sharp>(points);
  if (is_2d) return detector_smearing(points, accuracy);
  return accuracy == Accuracy::Converged ? converged_smearing(points) : binned_smearing(points, has_slit);
}

}  // namespace kernsmith::scattering
