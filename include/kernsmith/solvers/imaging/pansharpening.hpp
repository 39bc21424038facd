#pragma once

#include <array>
#include <functional>
#include <kernsmith/array.hpp>
#include <kernsmith/progress.hpp>

/// Pansharpening by principal components. The bands are brought to the pan band's grid by cubic convolution, and their
/// first component is replaced by the pan band, shifted and scaled to the same mean and deviation.
namespace kernsmith::imaging {

struct PansharpenOptions {
  /// Pan pixels to a pixel of the bands, along y and x. By default both cover the same ground.
  std::optional<std::array<double, 2>> ratio = {};
  /// The row and column of the bands at which the first pan pixel's center lies. By default their corners meet.
  std::optional<std::array<double, 2>> offset = {};
  /// The value that marks missing pixels of the bands, and of the result. What is not finite is always missing.
  std::optional<double> nodata = {};
  /// The same for the pan band; by default `nodata`.
  std::optional<double> pan_nodata = {};
  /// 0 for (bands, height, width) or 2 for (height, width, bands); by default the shorter of those axes.
  std::optional<int> band_axis = {};
  /// The result's type; by default that of the bands. Integers are rounded and clipped, and never become `nodata`.
  std::optional<DType> dtype = {};
};

/// The statistics of the bands on the pan band's grid, over the pixels that all have.
struct Components {
  std::int64_t pixels = 0;
  std::vector<double> means = {};
  /// Along the principal axes, the largest first.
  std::vector<double> variances = {};
  /// The first of those axes, with the sign that makes `correlation` positive.
  std::vector<double> axis = {};
  double pan_mean = 0;
  double pan_deviation = 0;
  /// Of the pan band with the first component. Below 0.7, sharpening draws a warning.
  double correlation = 0;
};

/// These wait for the device.
Components principal_components(const Array& bands, const Array& pan, const PansharpenOptions& options = {});
/// The result has the layout of `bands`. Without `nodata`, a missing pixel is NaN, or an integer type's lowest value.
Array pansharpen(const Array& bands, const Array& pan, const PansharpenOptions& options = {});

struct SceneOptions {
  /// What is set here overrides the files' georeferencing and nodata.
  PansharpenOptions sharpening = {};
  /// With Deflate.
  bool compress = false;
  /// About how much of the scene is in memory at a time.
  std::size_t piece_bytes = 64 << 20;
  /// By default the best.
  std::optional<Device> device = {};
  /// In rows, each of which is passed twice.
  Progress progress = {};
};

/// Sharpens the bands of one file or several, which share a grid. TIFF is read and written in pieces, and the result
/// gets the pan file's georeferencing; other formats are held whole. It appears whole or not at all.
/// Also throws FileError.
Components pansharpen_files(const std::vector<std::string>& bands, const std::string& pan, const std::string& result,
                            const SceneOptions& options = {});

}  // namespace kernsmith::imaging
