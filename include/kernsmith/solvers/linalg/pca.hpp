#pragma once

#include <kernsmith/array.hpp>

namespace kernsmith::linalg {

/// Principal components, with scikit-learn's definitions.
struct PcaResult {
  /// One in each row, with its largest entry positive.
  Array components;
  Array explained_variance;
  Array explained_variance_ratio;
  Array singular_values;
  Array mean;

  /// The scores of samples in rows, and the samples that scores stand for.
  Array transform(const Array& samples) const;
  Array inverse_transform(const Array& scores) const;
};

/// Of at least two samples in rows, by the SVD of the centered data. By default all components.
PcaResult pca(const Array& samples, std::optional<std::int64_t> components = {});

}  // namespace kernsmith::linalg
