#include "solvers/imaging/pansharpening/piece.hpp"

#include <cmath>
#include <kernsmith/math.hpp>
#include <kernsmith/products.hpp>
#include <kernsmith/reductions.hpp>
#include <kernsmith/shapes.hpp>

#include "base/errors.hpp"
#include "base/kernel_forms.hpp"
#include "base/numbers.hpp"
#include "solvers/common/reals.hpp"
#include "solvers/imaging/kernels.hpp"
#include "solvers/imaging/kernels/scene.h"
#include "solvers/imaging/pixels.hpp"

namespace kernsmith::imaging::detail {
namespace {

// With more bands than this, their products do not fit in registers.
constexpr std::int64_t most_fused_bands = 8;

// The whole of an array whose axes are in some order, as a kernel's pointer takes it.
Array memory_of(const Array& array) { return array.view().is_contiguous() ? array : array.transpose({1, 2, 0}); }

double as_stored(std::optional<double> nodata, DType dtype) {
  if (!nodata || (is_integer(dtype) && *nodata != std::rint(*nodata))) return NAN;
  const auto [lowest, highest] = range_of(dtype);
  // Files give float32's lowest value with too few digits.
  if (*nodata < lowest - 1e-7 * std::abs(lowest) || *nodata > highest * (1 + 1e-7)) return NAN;
  return dtype == DType::Float32 ? static_cast<float>(std::clamp(*nodata, lowest, highest)) : *nodata;
}

// What both kernels are launched with.
class Walk {
 public:
  Walk(const Piece& piece, const Array* result)
      : piece_(piece),
        is_gpu_(takes_gpu_form(piece.pan.device())),
        real_(
            real_type_of({piece.bands.dtype(), piece.pan.dtype(), result != nullptr ? result->dtype() : DType::Float32},
                         piece.pan.device())) {
    const auto stride = [](const Array* array, int axis) {
      return array != nullptr ? array->view().strides()[axis] / std::int64_t(size_of(array->dtype())) : 0;
    };
    const auto axis = [&](int k) {
      return ks_scene_axis{piece.placements[k].origin, piece.placements[k].pace, stride(&piece.bands, k + 1),
                           stride(&piece.pan, k),      stride(result, k + 1),    int(piece.bands.shape()[k + 1]),
                           int(piece.pan.shape()[k])};
    };
    scene_ = {axis(is_gpu_ ? 0 : 1), axis(is_gpu_ ? 1 : 0), stride(&piece.bands, 0), stride(result, 0),
              is_gpu_ ? 64 : 256};
  }

  DType real() const { return real_; }
  std::int64_t teams_across() const { return divide_up(scene_.across.pan_count, is_gpu_ ? 256 : 1); }
  std::int64_t runs(std::int64_t every) const { return divide_up(scene_.along.pan_count, every * scene_.run); }

  template <class... Rest>
  void launch(Macros macros, const std::string& name, std::int64_t every, const Array& out, const Rest&... rest) {
    const auto is_same = [](const ks_scene_axis& axis) {
      return axis.origin == 0 && axis.pace == std::int64_t{1} << ks_fraction_bits && axis.pan_count <= axis.band_count;
    };
    const Device device = out.device();
    const std::int64_t bands = piece_.bands.shape()[0];
    macros.reads(piece_.bands.dtype()).type("pan_t", piece_.pan.dtype()).number("KS_TEAM", is_gpu_ ? 256 : 1);
    macros.number("KS_BANDS", bands).number("KS_SAME_GRID", int{is_same(scene_.along) && is_same(scene_.across)});
    const Kernel kernel = macros.kernel(name, {"scene.h", "common/team.h", "upsampling.h", name + ".cu"}, device);
    const double run_cost = 30.0 * double(bands) * scene_.run * scene_.across.pan_count;
    in_bands(runs(every), run_cost, device, [&](std::int64_t first, std::int64_t count) {
      scene_.first_run = int(first);
      kernel({.grid = {teams_across(), count}, .block = is_gpu_ ? 256 : 1}, out, memory_of(piece_.bands), piece_.pan,
             scene_, as_stored(piece_.nodata, piece_.bands.dtype()), as_stored(piece_.pan_nodata, piece_.pan.dtype()),
             rest...);
    });
  }

 private:
  const Piece& piece_;
  bool is_gpu_;
  DType real_;
  ks_scene scene_{};
};

Moments fused_moments(const Piece& piece, Eigen::VectorXd pivot, std::int64_t every) {
  Walk walk(piece, nullptr);
  if (walk.real() == DType::Float32) pivot = pivot.cast<float>().cast<double>();
  const Device device = piece.pan.device();
  const Eigen::Index count = pivot.size();
  const Array partials =
      empty({walk.runs(every) * walk.teams_across(), 1 + count + count * (count + 1) / 2}, walk.real(), device);
  walk.launch(Macros(walk.real()), "moments", every, partials,
              Reals({pivot.begin(), pivot.end()}, walk.real()).argument(), every);
  const std::vector<double> numbers = solvers::download_reals(partials);
  const Eigen::VectorXd sums =
      Eigen::Map<const Eigen::MatrixXd>(numbers.data(), partials.shape()[1], partials.shape()[0]).rowwise().sum();
  Eigen::MatrixXd products(count, count);
  for (Eigen::Index i = 0, at = 1 + count; i < count; ++i) {
    for (Eigen::Index j = 0; j <= i; ++j) products(i, j) = products(j, i) = sums[at++];
  }
  return Moments::about(pivot, sums[0], sums.segment(1, count), products);
}

void fused_inject(const Array& result, const Piece& piece, const std::vector<double>& numbers, double fill,
                  double beside_fill) {
  Walk walk(piece, &result);
  walk.launch(Macros(walk.real()).writes(result.dtype()), "inject", 1, memory_of(result),
              Reals(numbers, walk.real()).argument(), fill, beside_fill);
}

// Calls `work(first_row, planes, is_present)` for some rows at a time: the bands on the pan band's grid, and then that.
template <class Work>
void in_upsampled_rows(const Piece& piece, const Work& work) {
  const std::int64_t bands = piece.bands.shape()[0], height = piece.pan.shape()[0], width = piece.pan.shape()[1];
  const Device device = piece.pan.device();
  const DType exact = device.info().has_float64 ? DType::Float64 : DType::Float32;
  const std::int64_t most = std::max<std::int64_t>((1 << 24) / (bands * width), 1);
  for (std::int64_t first = 0; first < height; first += most) {
    const Array pan = piece.pan.slice(0, first, first + most);
    const auto [top, bottom] = rows_under(piece.placements[0], first, first + pan.shape()[0], piece.bands.shape()[1]);
    const Array under = ascontiguousarray(piece.bands.slice(1, top, bottom));
    const Array planes = empty({bands + 1, pan.shape()[0], width}, exact, device);
    for (std::int64_t b = 0; b < bands; b += most_fused_bands) {
      const std::int64_t end = std::min(b + most_fused_bands, bands);
      Piece some{under.slice(0, b, end), pan, piece.placements, piece.nodata, piece.pan_nodata};
      fused_inject(planes.slice(0, b, end), some.starting_at(first, top), std::vector<double>(2 * (end - b) + 2), NAN,
                   NAN);
    }
    planes.set(bands, pan);
    work(first, planes, all(isfinite(planes), 0));
  }
}

Moments separate_moments(const Piece& piece) {
  Moments total;
  in_upsampled_rows(piece, [&](std::int64_t, const Array& planes, const Array& is_present) {
    const auto count = sum(is_present).item<double>();
    if (count == 0) return;
    const Eigen::Index size = planes.shape()[0];
    const Array means = sum(where(is_present, planes, 0), {1, 2}, true) / count;
    const Array centered = where(is_present, planes - means, 0).reshape({size, -1});
    const std::vector<double> products = solvers::download_reals(matmul(centered, centered.transpose()));
    total.add({count, Eigen::Map<const Eigen::VectorXd>(solvers::download_reals(means).data(), size),
               Eigen::Map<const Eigen::MatrixXd>(products.data(), size, size)});
  });
  return total;
}

}  // namespace

Moments moments_of(const Piece& piece) {
  const std::int64_t bands = piece.bands.shape()[0];
  if (bands > most_fused_bands) return separate_moments(piece);
  const Eigen::VectorXd zero = Eigen::VectorXd::Zero(bands + 1);
  const Moments sample = fused_moments(piece, zero, 32);
  const Eigen::VectorXd pivot = sample.count > 0 ? sample.means : zero;
  const Moments moments = fused_moments(piece, pivot, 1);
  return moments.lie_near(pivot) ? moments : fused_moments(piece, moments.means, 1);
}

bool can_hold(DType dtype, std::optional<double> nodata) {
  return !nodata || !std::isnan(as_stored(nodata, dtype)) || (is_floating(dtype) && !std::isfinite(*nodata));
}

double fill_for(DType dtype, std::optional<double> nodata) {
  if (!nodata) return is_integer(dtype) ? range_of(dtype).first : NAN;
  if (!can_hold(dtype, nodata)) fail<ArgumentError>("nodata is {}, which {} cannot hold", *nodata, name_of(dtype));
  return as_stored(nodata, dtype);
}

void inject(const Array& result, const Piece& piece, const Components& components, std::optional<double> fill) {
  const DType dtype = result.dtype();
  const double mark = fill.value_or(fill_for(dtype, {})), toward = mark > 0 ? -INFINITY : INFINITY;
  const double beside = !fill                     ? mark
                        : is_integer(dtype)       ? mark + std::copysign(1, toward)
                        : dtype == DType::Float32 ? std::nextafter(float(mark), float(toward))
                                                  : std::nextafter(mark, toward);
  const double gain = std::sqrt(components.variances[0]) / components.pan_deviation;
  const std::int64_t bands = piece.bands.shape()[0];
  if (bands <= most_fused_bands) {
    std::vector<double> numbers = components.means;
    numbers.insert(numbers.end(), components.axis.begin(), components.axis.end());
    numbers.insert(numbers.end(), {components.pan_mean, gain});
    return fused_inject(result, piece, numbers, mark, beside);
  }
  in_upsampled_rows(piece, [&](std::int64_t first, const Array& planes, const Array& is_present) {
    const auto column = [&](const std::vector<double>& numbers) {
      return solvers::upload_reals(numbers, planes.dtype(), planes.device()).reshape({-1, 1, 1});
    };
    const Array values = planes.slice(0, 0, bands), axis = column(components.axis);
    const Array detail =
        gain * (planes[bands] - components.pan_mean) - sum(axis * (values - column(components.means)), 0);
    const Array sharp = converted(values + axis * detail, dtype);
    result.set({Slice{}, Slice{first, first + planes.shape()[1]}},
               where(is_present, where(sharp == mark, beside, sharp), mark));
  });
}

}  // namespace kernsmith::imaging::detail
