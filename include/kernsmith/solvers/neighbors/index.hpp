#pragma once

#include <kernsmith/array.hpp>
#include <kernsmith/internals.hpp>

namespace kernsmith::neighbors {

namespace detail {
struct IndexState;
}

/// How far a set's particles reach. Two are neighbors if their distance is strictly below the greater reach. A set with
/// neither `radius` nor `h` has no reach of its own, which will do for queries and for `nearest`.
struct Options {
  std::optional<double> radius = {};
  /// A length for each particle, which reaches `radius_scale` times as far. It is converted to the points' type.
  std::optional<Array> h = {};
  double radius_scale = 2;
  /// The period of each axis, or one for all; 0 or infinity leaves an axis open. Only the nearest image counts.
  std::vector<double> box = {};
};

/// The neighbors of query i are `indices[offsets[i]]` up to `indices[offsets[i + 1]]`.
struct Lists {
  Array offsets;  ///< int64, with one more element than there are queries.
  Array indices;  ///< int32.
};

/// A row for each query, the nearest first, and of two at one distance the lower index first.
struct Nearest {
  Array distances;
  Array indices;  ///< int32.
};

class Queries;

/// A handle to one set of particles, arranged for searches on the device of its points. Any two sets with the same
/// type, dimension and box can search each other. All but `search` can be recorded in a plan.
///
/// Indices are positions in the caller's arrays. Functions throw ArgumentError, also for a particle that is not finite.
class Index {
 public:
  /// `points` is n by 1, 2 or 3, in float32 or float64. The index has its own copy of them. Waits for the device.
  explicit Index(const Array& points, const Options& options = {});

  /// Takes new positions, and a new `h`, or else what the last one holds now. With as many particles as before, it
  /// keeps its memory. Waits for the device, unless a plan is recorded. If it throws, searches do too until an update
  /// works.
  void update(const Array& points, const std::optional<Array>& h = {}) const;
  /// The same for particles that have moved little: it keeps their order, which is quicker and just as exact.
  void refit(const Array& points, const std::optional<Array>& h = {}) const;

  /// The number of neighbors of each query, as int32.
  Array count() const;
  Array count(const Queries& queries) const;

  /// Each list is in ascending order if `sorted`. Throws OutOfMemoryError, with the size, if the lists do not fit.
  Lists search() const;
  Lists search(const Queries& queries, bool sorted = false) const;
  /// Into lists that exist, whose `indices` may have room to spare. If they lack room it throws; in a plan they are
  /// cut.
  void search_into(const Lists& lists, const Queries& queries, bool sorted = false) const;

  /// The `k` nearest to each query, whatever the reach.
  Nearest nearest(std::int64_t k) const;
  Nearest nearest(std::int64_t k, const Queries& queries) const;

  /// The particles along a space-filling curve, as int32. Arrays in this order keep neighbors close in memory.
  Array order() const;

  std::int64_t size() const;
  int dimensions() const;
  DType dtype() const;
  Device device() const;

 private:
  friend struct kernsmith::detail::Internals;
  detail::IndexState& state() const { return *state_; }

  std::shared_ptr<detail::IndexState> state_;
};

/// Whose neighbors are wanted: by default the index's own particles, each of which is its own neighbor. Plain points
/// have no reach, and are converted to the index's type.
class Queries {
 public:
  using Data = std::variant<std::monostate, Array, Index>;

  Queries() = default;
  Queries(Array points) : data_(std::move(points)) {}
  Queries(Index set) : data_(std::move(set)) {}

  const Data& data() const { return data_; }

 private:
  Data data_;
};

inline Array Index::count() const { return count({}); }
inline Lists Index::search() const { return search({}); }
inline Nearest Index::nearest(std::int64_t k) const { return nearest(k, {}); }

/// One search, with an index that is made for it.
inline Lists search(const Array& points, const Options& options, const Queries& queries = {}, bool sorted = false) {
  return Index(points, options).search(queries, sorted);
}

}  // namespace kernsmith::neighbors
