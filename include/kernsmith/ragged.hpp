#pragma once

#include <kernsmith/array.hpp>

namespace kernsmith {

namespace detail {
struct RaggedState;
struct GemvState;
}  // namespace detail

/// A handle to many small arrays of different shapes, each in C order inside one flat array.
class RaggedArray {
 public:
  /// Zeros, one item after the other.
  explicit RaggedArray(const std::vector<Shape>& shapes, DType dtype = DType::Float64,
                       const Device& device = Device::best());
  /// Copies of arrays of one type and device. Throws ArgumentError if there are none.
  explicit RaggedArray(const std::vector<Array>& items);
  /// Shares the elements of `data`, which is contiguous. Without `starts`, the items fill it one after the other; with
  /// them, they may leave gaps or overlap. Throws ArgumentError if one does not lie within it.
  RaggedArray(const Array& data, std::vector<Shape> shapes, std::vector<std::int64_t> starts = {});

  /// The number of items.
  std::int64_t size() const;
  /// Shares the item's elements. A negative index counts from the end.
  Array operator[](std::int64_t index) const;

  /// All of them, as for a loop.
  std::vector<Array> items() const;

  /// The flat array, for work on all elements at once.
  const Array& data() const;
  const std::vector<Shape>& shapes() const;
  /// In elements of `data`.
  const std::vector<std::int64_t>& starts() const;
  /// For kernels: a read-only int64 array with each item's start, rows and columns. Its first axis counts as its rows,
  /// and all others as its columns.
  const Array& layout() const;

 private:
  std::shared_ptr<const detail::RaggedState> state_;
};

/// One product of a RaggedGemv, by the positions of its items.
struct GemvTerm {
  std::int64_t y;
  std::int64_t a;
  std::int64_t x;
};

/// A handle to many products of a small matrix and a vector, which run in one launch: each y[i] becomes beta * y[i]
/// plus alpha times the sum of a[term.a] @ x[term.x] over the terms that name it. The order of the additions is fixed.
class RaggedGemv {
 public:
  /// All are float32, or all float64. Throws ArgumentError if the shapes of a term do not fit, or if an item of `y`
  /// overlaps another, or one that is read.
  RaggedGemv(const RaggedArray& y, const RaggedArray& a, const RaggedArray& x, const std::vector<GemvTerm>& terms);
  /// With one term for each position.
  RaggedGemv(const RaggedArray& y, const RaggedArray& a, const RaggedArray& x);

  /// These are numbers or Scalars. If beta is 0, the old content of `y` is not read.
  void operator()(const Argument& alpha = 1, const Argument& beta = 0) const;

 private:
  std::shared_ptr<const detail::GemvState> state_;
};

}  // namespace kernsmith
