#include "solvers/spiking/lower/tables.hpp"

#include <kernsmith/solvers/spiking/model.hpp>

#include "base/errors.hpp"

namespace kernsmith::spiking {

void check_reach(std::int64_t count) {
  if (count > Model::max_elements)
    fail<ArgumentError>("the simulation would keep more than {} numbers on its device", Model::max_elements);
}

Tables::Tables(DType dtype) : dtype_(dtype) {
  reserve(2);
  set(ks_one, 1);
  reserve_terms(1);
}

Address Tables::reserve(std::int64_t count) {
  const std::int64_t first = count < 16 ? size_ : (size_ + std::int64_t{15}) / 16 * 16;
  check_reach(first + count);
  size_ = static_cast<Address>(first + count);
  image_.resize(size_ * size_of(dtype_));
  return static_cast<Address>(first);
}

Address Tables::put(std::span<const double> values) {
  const Address first = reserve(std::ssize(values));
  Address next = first;
  for (const double value : values) set(next++, value);
  return first;
}

Address Tables::share(const std::vector<double>& values) {
  const auto [entry, is_new] = shared_.try_emplace(values);
  if (is_new) entry->second = put(values);
  return entry->second;
}

int Tables::reserve_terms(std::int64_t count) {
  const std::int64_t first = std::ssize(sources_);
  check_reach(first + count);
  sources_.resize(first + count, ks_zero);
  weights_.resize(sources_.size() * size_of(dtype_));
  return static_cast<int>(first);
}

}  // namespace kernsmith::spiking
