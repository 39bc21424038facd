#include <fmt/ranges.h>

#include <chrono>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "flags.hpp"
#include "output.hpp"
#include "progress_bar.hpp"
#include "words.hpp"

namespace kernsmith::cli {
namespace {

imaging::PansharpenOptions parse_sharpening(const PansharpenFlags& flags) {
  imaging::PansharpenOptions options{.band_axis = flags.band_axis, .dtype = parse_pixel_type(flags.dtype)};
  if (!flags.ratio.empty()) options.ratio = parse_pair("--ratio", flags.ratio);
  if (!flags.offset.empty()) options.offset = parse_pair("--offset", flags.offset);
  if (!flags.nodata.empty()) options.nodata = parse_numbers("--nodata", flags.nodata, {1}, "a number")[0];
  if (!flags.pan_nodata.empty())
    options.pan_nodata = parse_numbers("--pan-nodata", flags.pan_nodata, {1}, "a number")[0];
  return options;
}

}  // namespace

void run_pansharpen(const PansharpenFlags& flags, bool json) {
  imaging::SceneOptions options{parse_sharpening(flags), flags.compress};
  options.device = open_device(flags.device, flags.dtype == "float64");
  ProgressBar bar;
  const StopRequest stop;
  options.progress = [&bar](std::int64_t done, std::int64_t total) {
    if (StopRequest::is_made()) throw InterruptedError("stopped; nothing was written");
    bar.show(double(done) / double(total), 2 * done <= total ? "measuring the scene" : "sharpening");
    // A warning may follow.
    if (2 * done == total) bar.erase();
  };
  const imaging::Components found = imaging::pansharpen_files(flags.bands, flags.pan, flags.save, options);
  bar.erase();
  if (json) {
    return print_json({{"device", options.device->id()},
                       {"file", flags.save},
                       {"pixels", found.pixels},
                       {"means", found.means},
                       {"variances", found.variances},
                       {"axis", found.axis},
                       {"pan_mean", found.pan_mean},
                       {"pan_deviation", found.pan_deviation},
                       {"correlation", found.correlation}});
  }
  fmt::print("{}, {}, on {}\nfirst axis: {:.4f}\ncorrelation with the pan band: {:.3f}\n",
             format_count(found.means.size(), "band"), format_count(found.pixels, "pixel"), options.device->id(),
             fmt::join(found.axis, " "), found.correlation);
}

}  // namespace kernsmith::cli
