#include "solvers/stats/gaussian_sum.hpp"

#include <cmath>
#include <kernsmith/kernsmith.hpp>
#include <numbers>

#include "base/kernel_forms.hpp"
#include "base/numbers.hpp"
#include "solvers/common/kernel_source.hpp"
#include "solvers/common/launches.hpp"
#include "solvers/common/reals.hpp"

namespace kernsmith::stats::detail {

double reach_of(DType dtype) { return dtype == DType::Float32 ? 13.3 : 37.5; }

Array gaussian_sum(const Sources& sources, const Array& points, bool are_sorted, double bandwidth, double factor,
                   DType dtype) {
  const Device device = points.device();
  const DType wide = solvers::widest_real(device);
  const DType place = result_type(dtype, result_type(sources.places.dtype(), points.dtype()));
  const std::int64_t count = sources.places.size(), point_count = points.size();
  const Array order = are_sorted ? arange(point_count, DType::Int64, device) : argsort(points);
  Array at = ascontiguousarray(are_sorted ? points : take(points, order, 0, IndexMode::Clip));
  if (at.dtype() != place) at = at.astype(place);

  constexpr std::int64_t group = 64;
  const bool is_gpu = takes_gpu_form(device);
  const std::int64_t sharers = is_gpu ? 32 : 1, groups = divide_up(point_count, group);
  solvers::KernelSource source("stats", dtype);
  source.type("sample_t", sources.places.dtype()).type("place_t", place).type("wide", wide);
  source.number("KS_POINTS", group / sharers).number("KS_WEIGHTED", int{sources.weights.has_value()});
  const auto kernel = [&](const char* name) { return source.kernel(name, {"density.cu"}, device); };

  const Array windows = empty({groups, 2}, DType::Int64, device);
  kernel("ks_windows")({.threads = windows.size()}, windows, sources.places, count, at, point_count,
                       reach_of(dtype) * bandwidth);
  // Windows differ in width, so there are many more tasks than run at once.
  const std::int64_t tasks = std::int64_t{device.info().compute_units} * (device.info().is_gpu ? 256 : 16);
  const std::int64_t together = is_gpu ? 2 : 1;
  const std::int64_t parts = together * std::clamp<std::int64_t>(tasks / groups / together, 1, divide_up(count, 1024));
  const Array sums = empty({parts, point_count}, wide, device);
  Array density = empty({point_count}, dtype, device);
  const Array weights = !sources.weights                    ? density
                        : sources.weights->dtype() == dtype ? *sources.weights
                                                            : sources.weights->astype(dtype);
  const double scale = std::sqrt(std::numbers::log2e / 2) / bandwidth;
  solvers::in_runs(groups, double(group * count) * (dtype == DType::Float32 ? 1 : 5), divide_up(tasks, 8 * parts),
                   device, [&](std::int64_t first, std::int64_t some) {
                     kernel("ks_density")({.grid = some * parts / together, .block = together * sharers}, sums,
                                          sources.places, weights, at, point_count, windows, first, parts, scale);
                   });
  kernel("ks_scatter")({.threads = point_count}, density, sum(sums, 0), order, factor);
  return density;
}

}  // namespace kernsmith::stats::detail
