typedef ks_convolution ks_record;

// The input's position along an axis that reaches `output` through the kernel's `tap`, or -1.
inline int ks_reach(ks_convolution r, int axis, int output, int tap) {
  int input = output * r.strides[axis] + tap - r.padding[axis];
  if (r.is_transposed) {
    const int shifted = output - tap + r.padding[axis];
    input = shifted % r.strides[axis] == 0 ? shifted / r.strides[axis] : -1;
  }
  return input >= 0 && input < r.input_size[axis] ? input : -1;
}

// A GPU's thread takes one output, and a CPU's a run of channels within one pixel and group.
#define KS_RUN (KS_TEAM == 1 ? KS_PIECE : 1)

inline void ks_work(ks_context c, ks_convolution r, int lane, real* scratch) {
  const int channels = r.groups * r.output_channels;
  int bad = 0;
  for (int done = lane; done < r.count;) {
    const int pixel = (r.first + done) / channels, channel = r.first + done - pixel * channels;
    const int row = pixel / r.output_size[1], column = pixel - row * r.output_size[1];
    const int group = channel / r.output_channels;
    const int run = KS_TEAM == 1 ? min(r.count - done, (group + 1) * r.output_channels - channel) : 1;
    real sums[KS_RUN];
    for (int j = 0; j < run; ++j) sums[j] = 0;
    for (int down = 0; down < r.kernel_size[0]; ++down) {
      const int y = ks_reach(r, 0, row, down);
      for (int across = 0; y >= 0 && across < r.kernel_size[1]; ++across) {
        const int x = ks_reach(r, 1, column, across);
        if (x < 0) continue;
        const real* input = c.m + r.x + y * r.input_steps[0] + x * r.input_steps[1];
        const real* taps = c.m + r.kernel + (down * r.kernel_size[1] + across) * r.input_channels * channels + channel;
        for (int from = 0; from < r.input_channels; ++from) {
          const real value = input[(group * r.input_channels + from) * r.input_steps[2]];
          if (KS_TEAM == 1 && value == 0) continue;
          for (int j = 0; j < run; ++j) sums[j] += value * taps[from * channels + j];
        }
      }
    }
    real* output = c.m + r.target + row * r.output_steps[0] + column * r.output_steps[1];
    for (int j = 0; j < run; ++j) output[(channel + j) * r.output_steps[2]] = sums[j], bad |= ks_is_bad(sums[j]);
    done += KS_TEAM == 1 ? run : KS_TEAM;
  }
  ks_check(c, bad, r.blame);
}
