// How the bands and the pan band lie. The host includes this file too.
#ifndef KS_IMAGING_SCENE
#define KS_IMAGING_SCENE

// Places in the bands are fixed-point numbers, so that pieces of a scene agree exactly.
enum { ks_fraction_bits = 40 };

// Pan pixel i lies at origin + i * pace in the bands. The strides count elements.
typedef struct {
  long long origin, pace, band_stride, pan_stride, out_stride;
  int band_count, pan_count;
} ks_scene_axis;

// A thread walks `run` pixels along one axis: down on a GPU, whose neighboring threads share a row, and else across.
typedef struct {
  ks_scene_axis along, across;
  long long between_bands, between_results;
  int run, first_run;
} ks_scene;

#endif
