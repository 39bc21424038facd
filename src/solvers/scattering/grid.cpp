#include "solvers/scattering/grid.hpp"

#include <algorithm>
#include <cmath>
#include <kernsmith/queue.hpp>

namespace kernsmith::scattering {

Grid::Grid(std::vector<double> q, const std::vector<double>& qy) : size_(q.size()), values_(std::move(q)) {
  values_.insert(values_.end(), qy.begin(), qy.end());
  for (std::size_t i = 0; i < size_; ++i) {
    largest_ = std::max(largest_, magnitude(i));
    mean_ += magnitude(i) / static_cast<double>(size_);
  }
}

double Grid::magnitude(std::size_t i) const {
  return is_2d() ? std::sqrt(values_[i] * values_[i] + values_[size_ + i] * values_[size_ + i]) : values_[i];
}

const View& Grid::on(const Device& device, DType dtype) const {
  std::optional<View>& view = views_[dtype == DType::Float64];
  if (!view) view = upload_reals(values_, device, dtype);
  return *view;
}

View upload_reals(std::span<const double> values, const Device& device, DType dtype) {
  const std::size_t bytes = values.size() * size_of(dtype);
  View view(Buffer(bytes, device), dtype, {static_cast<std::int64_t>(values.size())});
  if (dtype == DType::Float64) {
    device.queue().upload(view, values.data(), bytes);
  } else {
    device.queue().upload(view, std::vector<float>(values.begin(), values.end()).data(), bytes);
  }
  return view;
}

}  // namespace kernsmith::scattering
