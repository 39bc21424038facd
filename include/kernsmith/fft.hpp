#pragma once

#include <kernsmith/array.hpp>

/// Discrete Fourier transforms of any size, as in numpy.fft. They use cuFFT where present. float16, float32 and
/// complex64 are transformed in single precision, and all else in double.
namespace kernsmith::fft {

/// Which direction is divided by the number of points; with Ortho, both are by its root.
enum class Norm { Backward, Ortho, Forward };

struct Options {
  /// The lengths along the axes, to which the input is cut or padded with zeros; by default its own. For the inverse of
  /// a real transform they are those of the result, and the last is by default even.
  Shape sizes = {};
  /// By default the last one, the last two, or for the `n` forms all, or as many of the last as there are sizes.
  std::vector<int> axes = {};
  Norm norm = Norm::Backward;
};

Array fft(const Array& x, const Options& options = {});
Array fft2(const Array& x, const Options& options = {});
Array fftn(const Array& x, const Options& options = {});

Array ifft(const Array& x, const Options& options = {});
Array ifft2(const Array& x, const Options& options = {});
Array ifftn(const Array& x, const Options& options = {});

/// Of a real array. The last of the axes keeps only its n / 2 + 1 frequencies that are not negative.
Array rfft(const Array& x, const Options& options = {});
Array rfft2(const Array& x, const Options& options = {});
Array rfftn(const Array& x, const Options& options = {});

Array irfft(const Array& x, const Options& options = {});
Array irfft2(const Array& x, const Options& options = {});
Array irfftn(const Array& x, const Options& options = {});

}  // namespace kernsmith::fft
