#pragma once

#include "commands.hpp"

/// The subcommands of imaging.
namespace kernsmith::cli {

/// What the subcommands that make one image of another take; each has its own part of these.
struct FilterFlags {
  std::string image, save, device, dtype;
  std::string sigma, mode, weights = "rec601", range = "0:255";
  double cval = 0, truncate = 4;
  std::string dx, dy, potential, shape;
  std::optional<double> pixel_size;
  int order = 3;
  bool no_prefilter = false;
  /// For `lens`.
  std::vector<std::string> saves;
};

struct PansharpenFlags {
  std::vector<std::string> bands;
  std::string pan, save, device, dtype, ratio, offset, nodata, pan_nodata;
  std::optional<int> band_axis;
  bool compress = false;
};

/// What `correlate`, `track` and `corners` take; each has its own part of these.
struct FrameFlags {
  std::vector<std::string> files;
  std::string device, save;
  std::string region, mask;
  int order = 3, max_iterations = 50;
  std::optional<int> levels;
  double tolerance = 1e-3;
  std::optional<double> min_correlation;
  /// For `correlate`.
  std::string fields, basis, strain = "small", plot, save_fields, limits;
  std::vector<std::string> maps;
  std::optional<int> subset;
  int step = 10, window = 5, rebase = 0;
  /// For `track`.
  std::string points;
  int size = 21;
  std::int64_t count = 200;
  double quality = 0.01, min_distance = 10;
  /// For `corners`.
  std::optional<std::int64_t> background, height;
};

void run_blur(const FilterFlags& flags, bool json);
void run_gray(const FilterFlags& flags, bool json);
void run_normalize(const FilterFlags& flags, bool json);
void run_warp(const FilterFlags& flags, bool json);
void run_lens(const FilterFlags& flags, bool json);
void run_pansharpen(const PansharpenFlags& flags, bool json);
void run_correlate(const FrameFlags& flags, bool json);
void run_track(const FrameFlags& flags, bool json);
void run_corners(const FrameFlags& flags, bool json);

}  // namespace kernsmith::cli
