#pragma once

#include <kernsmith/dtype.hpp>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "solvers/spiking/kernels/layout.h"

namespace kernsmith::spiking {

/// A position in the arena.
using Address = int;

struct Range {
  Address first = 0;
  Address end = 0;

  int size() const { return end - first; }
  auto operator<=>(const Range&) const = default;
};

/// Elements at even distances in the arena.
struct Strided {
  Address at = ks_zero;
  int stride = 1;

  Address operator[](std::int64_t index) const { return at + static_cast<int>(index) * stride; }
  Strided from(std::int64_t index) const { return {(*this)[index], stride}; }
  /// Of at least one element.
  Range range(std::int64_t count) const {
    return {std::min(at, (*this)[count - 1]), std::max(at, (*this)[count - 1]) + 1};
  }
};

/// Numbers in a simulation's precision, over memory that is someone else's.
struct Numbers {
  std::byte* bytes;
  DType dtype;

  double get(std::size_t index) const {
    if (dtype == DType::Float32) return reinterpret_cast<const float*>(bytes)[index];
    return reinterpret_cast<const double*>(bytes)[index];
  }
  void set(std::size_t index, double value) const {
    if (dtype == DType::Float32) {
      reinterpret_cast<float*>(bytes)[index] = static_cast<float>(value);
    } else {
      reinterpret_cast<double*>(bytes)[index] = value;
    }
  }
};

/// Throws ArgumentError for a count of numbers that addresses do not reach.
void check_reach(std::int64_t count);

/// The arena at the start, and the terms of weighted sums.
class Tables {
 public:
  explicit Tables(DType dtype);

  /// Zeros. 16 or more start at a multiple of 16.
  Address reserve(std::int64_t count);
  Address put(std::span<const double> values);
  /// Equal lists get one address.
  Address share(const std::vector<double>& values);
  void set(Address address, double value) { Numbers{image_.data(), dtype_}.set(address, value); }
  Address size() const { return size_; }

  /// Terms that add nothing. Returns the number of the first.
  int reserve_terms(std::int64_t count);
  void set_term(int term, Address source, double weight) {
    sources_[term] = source;
    Numbers{weights_.data(), dtype_}.set(term, weight);
  }

  const std::vector<std::byte>& image() const { return image_; }
  const std::vector<int>& sources() const { return sources_; }
  const std::vector<std::byte>& weights() const { return weights_; }

 private:
  DType dtype_;
  Address size_ = 0;
  std::vector<std::byte> image_;
  std::vector<int> sources_;
  std::vector<std::byte> weights_;
  std::map<std::vector<double>, Address> shared_;
};

}  // namespace kernsmith::spiking
