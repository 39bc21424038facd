#pragma once

#include <cstdint>

namespace kernsmith::spiking {

/// Some of a model's numbers, seen as a matrix; a vector is one row. Where an operator wants a vector, it takes the
/// elements row after row. `Model::variable` and `Model::constant` make signals, and a default one stands for none.
/// It is a position, like an index, and so is only for the model that made it and that model's copies.
struct Signal {
  std::int64_t storage = -1;  ///< Which of the model's variables and constants it is a part of.
  std::int64_t offset = 0;    ///< This and the strides count elements.
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 1;

  explicit operator bool() const { return storage >= 0; }
  bool operator==(const Signal&) const = default;

  std::int64_t size() const { return rows * columns; }
  /// Whether its elements lie row after row without gaps.
  bool is_contiguous() const { return (columns <= 1 || column_stride == 1) && (rows <= 1 || row_stride == columns); }
  /// Where an element lies in the storage.
  std::int64_t position(std::int64_t element) const {
    if (rows == 1) return offset + element * column_stride;
    return offset + element / columns * row_stride + element % columns * column_stride;
  }

  /// These share its elements, and throw ArgumentError for what it does not have. A slice is of the columns.
  Signal slice(std::int64_t start, std::int64_t stop, std::int64_t step = 1) const;
  Signal row(std::int64_t index) const;
  Signal transpose() const { return {storage, offset, columns, rows, column_stride, row_stride}; }
};

/// What an operator does to a signal. In each step a signal is first set, then added to, then read, and last updated;
/// so its readers see an update only in the next step.
enum class Access : std::uint8_t { Set, Increment, Read, Update };

}  // namespace kernsmith::spiking
