#pragma once

#include <kernsmith/solvers/imaging/matching.hpp>

namespace kernsmith::imaging {

namespace detail {
struct TrackerState;
}

/// Where an object's top left corner is in each frame, and how often it has moved each way.
struct Corners {
  /// (frames, 2) int64: the column and the row, or -1 for a frame with none.
  Array positions;
  /// Steps from one corner that was found to the next, of any length. A diagonal one counts for two directions.
  std::int64_t left = 0, right = 0, up = 0, down = 0;
  std::int64_t background = 0;
};

/// For a stack of (frames, height, width) integers. A corner equals the two pixels below it and the two to its right,
/// and differs from the one above, the one to its left and the background. Each frame gives its first, row by row.
/// Colors in uint8 count as 0xRRGGBB. The background is by default the commonest value on the first frame's border.
/// It waits for the device.
Corners corners(const Array& frames, std::optional<std::int64_t> background = {});

/// The same counts from positions, such as those of several stacks joined.
Corners count_moves(const Array& positions, std::int64_t background);

struct FeatureOptions {
  /// The most to give.
  std::int64_t count = 200;
  /// The weakest that is given, as a part of the strongest.
  double quality = 0.01;
  /// In pixels, between any two.
  double min_distance = 10;
  std::optional<Region> region = {};
  std::optional<Array> mask = {};
};

/// Shi and Tomasi's points that are good to track, the strongest first, as (count, 2) float32 of x and y.
/// It waits for the device.
Array find_features(const Array& image, const FeatureOptions& options = {});

struct TrackOptions {
  /// Without a region or a mask.
  MatchOptions match = {};
  /// The side of the window around a point: odd, from 5 to 255.
  int size = 21;
};

/// The points in one frame.
struct Tracks {
  /// (count, 2) float32 of x and y; NaN for a point that is lost.
  Array points;
  Array correlation;
  /// A Status as uint8.
  Array status;
};

/// A handle that follows points from each frame of a video to the next, by Lucas and Kanade's method on a pyramid.
/// Safe from several threads, whose calls take turns.
class Tracker {
 public:
  /// `points` is (count, 2), of x and y in the first frame.
  Tracker(const Array& first, const Array& points, const TrackOptions& options = {});

  /// A point that is lost stays lost. A frame that loses over four fifths of them is passed over.
  /// It waits for the device.
  Tracks track(const Array& frame) const;

  Device device() const;

 private:
  std::shared_ptr<detail::TrackerState> state_;
};

}  // namespace kernsmith::imaging
