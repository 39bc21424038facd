// What the host and the kernels of correlation tell each other. Both include this file.
#ifndef KS_IMAGING_RECORDS
#define KS_IMAGING_RECORDS

// In the order of imaging::Status.
enum { ks_converged, ks_not_converged, ks_low_correlation, ks_outside, ks_no_texture, ks_masked, ks_isolated };

enum { ks_most_levels = 12, ks_most_basis = 64 };

// One image of a pyramid. Its pixel (x, y) lies at (2x, 2y) of the one before.
typedef struct {
  int offset, width, height;
  // The box around the pixels that are followed, and for a global fit how its tiles lie there.
  int left, top, right, bottom, run, tile_columns, tiles;
} ks_level;

// A global fit. The motion is u = p0 + p1 X + p2 Y, v = p3 + p4 X + p5 Y and then the basis, where X and Y run from -1
// to 1 across the box. The frame is modeled as gain * (reference - mean) + bias.
typedef struct {
  int level, level_steps, steps, is_settled;
  float correlation, weight, bias, gain;
  float p[6 + ks_most_basis];
} ks_fit;

// X = (x - x0) * x_scale, and likewise Y.
typedef struct {
  float x0, y0, x_scale, y_scale, mean;
} ks_frame_of_fit;

// A subset's motion about its point: u, du/dx, du/dy, and the same for v. Unless it has converged, that is the last one
// that did. `is_fresh` tells its neighbors that it has just changed.
typedef struct {
  float p[6];
  float correlation;
  int status, is_fresh;
} ks_point;

// Where a point was in the reference, and its motion up to the last rebase, or why it was lost then.
typedef struct {
  float x, y, p[6];
  int status;
} ks_anchor;

// Where subsets start: from their last motion, with or without the pyramid; from a given shift; or from a neighbor.
enum { ks_from_last, ks_from_last_closely, ks_from_shift, ks_from_neighbor };

#endif
