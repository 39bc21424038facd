#pragma once

#include <kernsmith/view.hpp>
#include <span>

namespace kernsmith::scattering {

/// The q at which a model is evaluated, with their copies on one device.
class Grid {
 public:
  explicit Grid(std::vector<double> q, const std::vector<double>& qy = {});

  std::size_t size() const { return size_; }
  bool is_2d() const { return values_.size() > size_; }
  double magnitude(std::size_t i) const;
  double largest() const { return largest_; }
  double mean() const { return mean_; }

  /// All qx, and then all qy. They are uploaded once for each type.
  const View& on(const Device& device, DType dtype) const;

 private:
  std::size_t size_;
  std::vector<double> values_;
  double largest_ = 0;
  double mean_ = 0;
  mutable std::optional<View> views_[2];
};

/// A new array of the numbers, as float32 or float64.
View upload_reals(std::span<const double> values, const Device& device, DType dtype);

}  // namespace kernsmith::scattering
