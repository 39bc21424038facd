#include "solvers/neighbors/rules.hpp"

#include <cmath>
#include <kernsmith/shapes.hpp>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/common/reals.hpp"

namespace kernsmith::neighbors::detail {
namespace {

// Places are 32-bit, with room for a last leaf and a last block.
constexpr std::int64_t most_particles = 2'000'000'000;

int dimensions_of(const Array& points, std::string_view what) {
  const Shape& shape = points.shape();
  if (shape.size() == 1) return 1;
  if (shape.size() == 2 && shape[1] >= 1 && shape[1] <= 3) return static_cast<int>(shape[1]);
  fail<ArgumentError>("the {} have the shape {}; expected a row of 1, 2 or 3 coordinates for each particle", what,
                      format_shape(shape));
}

Array converted(const Array& values, const Rules& rules, std::string_view what) {
  if (is_complex(values.dtype()) || values.dtype() == DType::Bool)
    fail<ArgumentError>("the {} are {}; expected real numbers", what, name_of(values.dtype()));
  if (values.device() != rules.device)
    fail<ArgumentError>("the {} are on {}, and the index is on {}", what, values.device().id(), rules.device.id());
  return ascontiguousarray(values.dtype() == rules.dtype ? values : values.astype(rules.dtype));
}

std::array<double, 3> periods_of(const std::vector<double>& box, int dimensions, const ReachLimits& limits) {
  if (box.size() > 1 && std::ssize(box) != dimensions)
    fail<ArgumentError>("the box has {} periods, and the points have {} coordinates", box.size(), dimensions);
  std::array<double, 3> periods{};
  for (int axis = 0; axis < dimensions && !box.empty(); ++axis) {
    const double period = box[box.size() == 1 ? 0 : axis];
    if (period == 0 || period == INFINITY) continue;
    if (!(period >= limits.least && period <= limits.greatest))
      fail<ArgumentError>("the box has the period {}; it {}, or be 0 for an open axis", period, limits.text);
    periods[axis] = period;
  }
  return periods;
}

}  // namespace

ReachLimits reach_limits(DType dtype) {
  return dtype == DType::Float64 ? ReachLimits{1e-140, 1e140, "must lie between 1e-140 and 1e140"}
                                 : ReachLimits{1e-15, 1e18, "must lie between 1e-15 and 1e18 in float32"};
}

// The scale is not 0, since kernels go by the sign of a reach.
Rules Rules::without_reach() const {
  return {device, dtype, dimensions, Reach::None, dtype == DType::Float64 ? 1e-300 : 1e-30, 0, periods};
}

Rules make_rules(const Array& points, const Options& options) {
  const Device device = points.device();
  const bool is_single = points.dtype() == DType::Float32 || points.dtype() == DType::Float16;
  const DType dtype = is_single ? DType::Float32 : DType::Float64;
  solvers::check_precision(dtype, device);
  const ReachLimits limits = reach_limits(dtype);
  const int dimensions = dimensions_of(points, "points");
  Rules rules = Rules{device, dtype, dimensions, {}, 0, 0, periods_of(options.box, dimensions, limits)}.without_reach();
  if (options.radius && options.h) fail<ArgumentError>("give either a radius or h, not both");
  if (!(options.radius_scale >= 1e-6 && options.radius_scale <= 1e6))
    fail<ArgumentError>("radius_scale is {}; it must lie between 1e-6 and 1e6", options.radius_scale);
  if (options.h) rules.reach = Rules::Reach::Varied, rules.scale = options.radius_scale, rules.h_unit = 1;
  if (const std::optional<double> radius = options.radius) {
    if (!(*radius >= limits.least && *radius <= limits.greatest))
      fail<ArgumentError>("the radius is {}; it {}", *radius, limits.text);
    rules.reach = Rules::Reach::Same, rules.scale = *radius, rules.h_unit = *radius / options.radius_scale;
  }
  return rules;
}

Array take_points(const Array& points, const Rules& rules, std::string_view what) {
  if (const int dimensions = dimensions_of(points, what); dimensions != rules.dimensions)
    fail<ArgumentError>("the {} are in {}-D, and the index is in {}-D", what, dimensions, rules.dimensions);
  if (points.shape()[0] > most_particles)
    fail<ArgumentError>("there are {} {}; a set has at most {}", points.shape()[0], what, most_particles);
  return converted(points, rules, what);
}

Array take_h(const Array& h, const Rules& rules, std::int64_t count) {
  if (rules.reach != Rules::Reach::Varied) fail<ArgumentError>("this index was made without h, so it cannot take one");
  if (h.ndim() > 1 || (h.ndim() == 1 && h.size() != count))
    fail<ArgumentError>("h has the shape {}; expected one number for each of the {} particles", format_shape(h.shape()),
                        count);
  return converted(broadcast_to(h, {count}), rules, "values of h");
}

}  // namespace kernsmith::neighbors::detail
