#pragma once

#include <kernsmith/solvers/imaging.hpp>

#include "field_files.hpp"
#include "output.hpp"

namespace kernsmith::cli {

/// Global correlation or that of subsets, as the flags say, with a row of figures for each frame.
class Gauge {
 public:
  Gauge(const Array& reference, const FrameFlags& flags);

  /// Adds the frame's figures to `row`, and returns whether it converged.
  bool measure(const Array& frame, Json& row);
  /// Adds the same keys for a frame that could not be used.
  void mark_unusable(Json& row) const;
  /// Of the last frame.
  NamedFields fields() const;
  /// Returns false, and does nothing, if that would lose points that the frames just before it had.
  bool rebase() const;

 private:
  void add_figures(Json& row, std::string_view status, const imaging::Motion& motion, std::int64_t converged) const;

  Shape plane_;
  std::optional<imaging::Correlator> global_;
  std::optional<imaging::SubsetCorrelator> subsets_;
  std::optional<imaging::Fields> last_;
  /// The points that converged in the last frame, and in the three before it.
  std::array<std::int64_t, 4> counts_{};
  /// Of the parameters that the user chose.
  std::vector<std::string> names_;
};

}  // namespace kernsmith::cli
