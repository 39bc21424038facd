#pragma once

#include <kernsmith/solvers/neighbors/index.hpp>

/// Checks what users give for a set of particles. All throw ArgumentError.
namespace kernsmith::neighbors::detail {

/// What stays the same when a set's particles move.
struct Rules {
  enum class Reach { None, Same, Varied };

  Device device;
  DType dtype;
  int dimensions;
  Reach reach;
  double scale;   ///< A particle's reach is this times its size w: its h, or else 1.
  double h_unit;  ///< Its h is this times w.
  std::array<double, 3> periods;

  /// The same space for a set with no reach.
  Rules without_reach() const;
  bool is_periodic() const { return periods != std::array<double, 3>{}; }
};

/// The reaches whose squares a type can hold.
struct ReachLimits {
  double least;
  double greatest;
  const char* text;
};
ReachLimits reach_limits(DType dtype);

Rules make_rules(const Array& points, const Options& options);

/// As contiguous arrays of the rules' type, on their device. `what` is for messages.
Array take_points(const Array& points, const Rules& rules, std::string_view what);
Array take_h(const Array& h, const Rules& rules, std::int64_t count);

}  // namespace kernsmith::neighbors::detail
