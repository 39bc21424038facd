#pragma once

#include <kernsmith/array.hpp>

namespace kernsmith::linalg::detail {

enum class Problem { Symmetric, Singular };

/// Matrices as the kernels take them: `group` are interleaved, and each has `rows` of `pitch` numbers.
struct Packing {
  std::int64_t rows;
  std::int64_t pitch;
  /// Where an identity starts; `rows` for none.
  std::int64_t top;
  int group = 1;
};

/// Each matrix's largest magnitude, or NaN. `stack` has three axes.
Array peaks_of(const Array& stack, Problem problem);

/// With `scales`, each matrix is scaled by a power of two that its peak decides.
Array pack(const Array& stack, const Array& peaks, bool scales, Problem problem, const Packing& packing);

/// The values and vectors in a packed array whose rotations are done.
class Unpacking {
 public:
  /// Waits for the device. The matrices were m x n.
  Unpacking(Array work, const Packing& packing, Problem problem, std::int64_t m, std::int64_t n, const Array& peaks,
            const Array& last_sweeps, int sweeps);

  /// Sorted, and without the scale.
  Array values;
  Array converged;
  bool has_failure = false;
  /// Whether some singular value is 0, so that its column in `columns` is.
  bool has_null = false;

  /// The product of the rotations.
  Array vectors() const { return rows(packing_.top, n_, false); }
  /// Those of the rotated matrix, over their lengths.
  Array columns() const { return rows(0, m_, true); }

 private:
  Array rows(std::int64_t top, std::int64_t count, bool divides) const;

  Array work_, scaled_, order_;
  Packing packing_;
  Problem problem_;
  std::int64_t m_, n_;
};

}  // namespace kernsmith::linalg::detail
