#pragma once

#include "solvers/common/kernel_source.hpp"

namespace kernsmith::imaging::detail {

/// The macros of a kernel's source.
class Macros {
 public:
  /// With `real`, the type of the arithmetic.
  explicit Macros(DType real = DType::Float32) : source_("imaging", real) {}

  Macros& number(std::string_view name, std::int64_t value) { return source_.number(name, value), *this; }
  Macros& type(std::string_view name, DType dtype) { return source_.type(name, dtype), *this; }
  /// `pixel_t`, and `result_t` with its limits.
  Macros& reads(DType dtype) { return type("pixel_t", dtype); }
  Macros& writes(DType dtype);

  /// The kernel `name`, from `files` under kernels/, behind pixels.h.
  Kernel kernel(const std::string& name, std::vector<std::string> files, const Device& device) const;

 private:
  solvers::KernelSource source_;
};

/// Numbers for a parameter that is a struct of reals.
class Reals {
 public:
  Reals(const std::vector<double>& numbers, DType real);
  Argument argument() const { return Argument::bytes(bytes_.data(), bytes_.size()); }

 private:
  std::vector<std::byte> bytes_;
};

/// Calls `launch(first_row, row_count)` for bands whose work is short, given the operations that a row costs. All but
/// the last are multiples of 32 rows.
template <class Launch>
void in_bands(std::int64_t rows, double row_cost, const Device& device, const Launch& launch) {
  const double budget = (device.info().is_gpu ? 2e8 : 1e9) * device.info().compute_units;
  const auto most = static_cast<std::int64_t>(std::clamp(budget / std::max(row_cost, 1.0), 32.0, 65535.0)) / 32 * 32;
  for (std::int64_t first = 0; first < rows; first += most) launch(first, std::min(most, rows - first));
}

/// A thread for each pixel, in blocks that suit reads of the pixels around. The kernel must guard its bounds.
Geometry pixel_threads(std::int64_t width, std::int64_t rows, const Device& device);

}  // namespace kernsmith::imaging::detail
