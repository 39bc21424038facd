#pragma once

#include "common_flags.hpp"
#include "imaging_commands.hpp"

/// The flags of imaging's subcommands, in a header for the reason that solver_flags.hpp gives.
namespace kernsmith::cli {

inline CLI::App& add_filter_flags(CLI::App& command, FilterFlags& flags) {
  add_value(command, "IMAGE", flags.image, "", "PNG, TIFF, BMP, JPEG, .npy or a table")->required();
  add_value(command, "--save", flags.save, "FILE", "Where the result goes")->required();
  add_value(command, "--dtype", flags.dtype, "T", "The result's type, such as uint8 or float32");
  add_device_flag(command, flags.device);
  return command;
}

inline void add_edge_flags(CLI::App& command, FilterFlags& flags, const char* help) {
  add_value(command, "--mode", flags.mode, "M", help);
  add_value(command, "--cval", flags.cval, "C", "What the constant modes put there; by default 0");
}

inline void add_blur_flags(CLI::App& command, FilterFlags& flags) {
  add_value(command, "--sigma", flags.sigma, "S[,S]", "In pixels; two are for y and x")->required();
  add_value(command, "--truncate", flags.truncate, "T", "How many sigmas the filter reaches; by default 4");
  add_edge_flags(command, flags, "Beyond the edge: reflect (the default), mirror, nearest, wrap or constant");
}

inline void add_shift_flags(CLI::App& command, FilterFlags& flags) {
  add_value(command, "--dx", flags.dx, "D", "How far to the right each pixel is sampled: a file or a number");
  add_value(command, "--dy", flags.dy, "D", "The same downward");
  add_value(command, "--order", flags.order, "N", "Of the B-spline: 0, 1, 3 or 5; by default 3");
  command.add_flag("--no-prefilter", flags.no_prefilter, "Take the pixels for the spline's coefficients");
}

inline void add_warp_flags(CLI::App& command, FilterFlags& flags) {
  add_shift_flags(command, flags);
  add_edge_flags(command, flags,
                 "Beyond the edge: wrap (the default), reflect, mirror, nearest, constant or grid-constant");
}

inline void add_lens_flags(CLI::App& command, FilterFlags& flags) {
  add_value(command, "MAP", flags.image, "", "A map, or its Fourier coefficients");
  add_shift_flags(command, flags);
  add_value(command, "--potential", flags.potential, "FILE", "Whose gradient is the deflection")
      ->excludes("--dx", "--dy");
  add_value(command, "--pixel-size", flags.pixel_size, "ANGLE", "In the deflection's unit; without it that is pixels");
  add_value(command, "--shape", flags.shape, "H,W", "Of a map that is not square, and is known only by coefficients");
  add_list(command, "--save", flags.saves, "[WHAT=]FILE",
           "Write the lensed map, or dx, dy, inverse_dx, inverse_dy or magnification");
  add_device_flag(command, flags.device);
}

inline void add_pansharpen_flags(CLI::App& command, PansharpenFlags& flags) {
  add_value(command, "BANDS", flags.bands, "", "One file of bands, or several on one grid")->required();
  add_value(command, "--pan", flags.pan, "FILE", "The pan band")->required();
  add_value(command, "--save", flags.save, "FILE", "Where the result goes; a .tif keeps the georeferencing")
      ->required();
  add_value(command, "--ratio", flags.ratio, "R[,R]", "Pan pixels to a pixel of the bands; by default from the files");
  add_value(command, "--offset", flags.offset, "ROW,COLUMN", "Where the first pan pixel's center lies in the bands");
  add_value(command, "--nodata", flags.nodata, "V", "The value of missing pixels; by default the files'");
  add_value(command, "--pan-nodata", flags.pan_nodata, "V", "The same for the pan band alone");
  add_value(command, "--band-axis", flags.band_axis, "N", "0 or 2, for an array; by default the shorter");
  add_value(command, "--dtype", flags.dtype, "T", "The result's type; by default that of the bands");
  command.add_flag("--compress", flags.compress, "Write the TIFF with Deflate");
  add_device_flag(command, flags.device);
}

inline void add_frame_flags(CLI::App& command, FrameFlags& flags, const char* files, const char* save) {
  add_value(command, "FRAMES", flags.files, "", files)->required();
  add_value(command, "--save", flags.save, "FILE.csv", save);
  add_device_flag(command, flags.device);
}

inline void add_match_flags(CLI::App& command, FrameFlags& flags) {
  add_value(command, "--region", flags.region, "X0,Y0,X1,Y1", "The pixels with X0 <= x < X1 and Y0 <= y < Y1");
  add_value(command, "--mask", flags.mask, "FILE", "An image that is 0 where pixels do not count");
  add_value(command, "--order", flags.order, "N", "Of the B-spline: 1, 3 or 5; by default 3");
  add_value(command, "--levels", flags.levels, "N", "Of the pyramid; by default as many as fit, up to 5");
  add_value(command, "--tolerance", flags.tolerance, "PIXELS", "The step that ends the iteration; by default 0.001");
  add_value(command, "--max-iterations", flags.max_iterations, "N", "The most at a level; by default 50");
  add_value(command, "--min-correlation", flags.min_correlation, "C",
            "The least that is a match; by default 0.8 for a point, and 0.5 for a region");
}

inline void add_correlate_flags(CLI::App& command, FrameFlags& flags) {
  add_frame_flags(command, flags, "The reference, and then the frames; a file may hold many",
                  "Write a row for each frame; - prints them");
  add_match_flags(command, flags);
  add_value(command, "--fields", flags.fields, "NAMES",
            "Of x, y, r, exx, eyy, exy, eyx, exy2 and z; by default x,y,exx,eyy,exy,eyx");
  add_value(command, "--basis", flags.basis, "FILE.npy", "Fields of your own, as (count, 2, height, width)");
  add_value(command, "--subset", flags.subset, "SIZE", "Follow a grid of subsets this wide, such as 31")
      ->excludes("--fields", "--basis");
  add_value(command, "--step", flags.step, "PIXELS", "From one subset to the next; by default 10")->needs("--subset");
  add_value(command, "--window", flags.window, "POINTS", "The side of the plane that gives a strain; by default 5")
      ->needs("--subset");
  add_value(command, "--strain", flags.strain, "KIND", "small or green; by default small")->needs("--subset");
  add_value(command, "--rebase", flags.rebase, "N",
            "Match with a newer frame every N; motions still count from the first")
      ->excludes("--basis");
  add_value(command, "--plot", flags.plot, "FILE.svg", "Draw the strains against the frame");
  add_list(command, "--map", flags.maps, "FIELD=FILE",
           "Draw a field of the last frame as .svg or .png; with {} in the name, of each frame");
  add_value(command, "--limits", flags.limits, "LOW:HIGH", "The ends of a map's colors; by default the field's");
  add_value(command, "--save-fields", flags.save_fields, "FILE",
            "Write the last frame's fields as .npz or .csv; {} as for --map");
}

inline void add_track_flags(CLI::App& command, FrameFlags& flags) {
  add_frame_flags(command, flags, "The frames; a file may hold many",
                  "Write a row for each point of each frame; - prints them");
  add_match_flags(command, flags);
  add_value(command, "--size", flags.size, "PIXELS", "The side of the window around a point; by default 21");
  add_value(command, "--count", flags.count, "N", "The most points to find; by default 200");
  add_value(command, "--quality", flags.quality, "Q", "The weakest, as a part of the strongest; by default 0.01");
  add_value(command, "--min-distance", flags.min_distance, "PIXELS", "Between two points; by default 10");
  add_value(command, "--points", flags.points, "FILE", "A table of x and y in the first frame, to follow instead")
      ->excludes("--count", "--quality", "--min-distance", "--region", "--mask");
}

inline void add_corners_flags(CLI::App& command, FrameFlags& flags) {
  add_frame_flags(command, flags, "Frames of integers; a file may hold many",
                  "Write a row for each frame; - prints them");
  add_value(command, "--background", flags.background, "V",
            "By default the commonest value on the first frame's border");
  add_value(command, "--height", flags.height, "ROWS", "Of a frame, for an image that holds them one below the other");
}

/// `add(name, help, work)` makes a subcommand.
template <class Add>
void add_imaging_commands(const Add& add, const bool& json) {
  static FilterFlags filter;
  static PansharpenFlags scene;
  static FrameFlags frames;
  const auto add_filter = [&](const char* name, const char* help, auto* run) -> CLI::App& {
    return add_filter_flags(add(name, help, [&json, run] { run(filter, json); }), filter);
  };
  add_correlate_flags(
      add("correlate", "Measure displacement and strain in photographs", [&] { run_correlate(frames, json); }), frames);
  add_track_flags(add("track", "Follow points through a video's frames", [&] { run_track(frames, json); }), frames);
  add_corners_flags(
      add("corners", "Find an object's corner in each frame, and count its moves", [&] { run_corners(frames, json); }),
      frames);
  add_warp_flags(add_filter("warp", "Sample an image at displaced points", run_warp), filter);
  add_lens_flags(add("lens", "Lens a map of the flat sky", [&] { run_lens(filter, json); }), filter);
  add_pansharpen_flags(
      add("pansharpen", "Sharpen a scene's bands with its pan band", [&] { run_pansharpen(scene, json); }), scene);
  add_blur_flags(add_filter("blur", "Blur an image with a Gaussian", run_blur), filter);
  add_value(add_filter("gray", "Make an image gray", run_gray), "--weights", filter.weights, "W",
            "rec601 (the default), rec709, or R,G,B");
  add_value(add_filter("normalize", "Map a range of values to -1 and 1", run_normalize), "--range", filter.range,
            "LOW:HIGH", "By default 0:255");
}

}  // namespace kernsmith::cli
