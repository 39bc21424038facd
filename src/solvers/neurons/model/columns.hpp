#pragma once

#include <kernsmith/array.hpp>

namespace kernsmith::neurons {

/// The values of variables, each of which is on the host, on a device, or in both places. They start at 0.
class Columns {
 public:
  Columns(std::size_t count = 0, std::int64_t length = 0) : columns_(count), length_(length) {}

  std::int64_t length() const { return length_; }
  std::size_t count() const { return columns_.size(); }
  /// It rises whenever the column is written on the host.
  std::uint64_t version(std::size_t column) const { return columns_[column].version; }

  const std::vector<double>& read(std::size_t column);
  std::vector<double>& write(std::size_t column);
  void resize(std::int64_t length);

  /// Columns by length.
  const Array& on(const Device& device, DType dtype);
  /// After a kernel wrote it.
  void note_change(std::size_t column) { columns_[column].is_on_host = false; }

 private:
  struct Column {
    std::vector<double> values;  ///< Empty while all are 0.
    bool is_on_host = true, is_on_device = false;
    std::uint64_t version = 0;
  };

  void leave_device();

  std::vector<Column> columns_;
  std::int64_t length_;
  std::optional<Array> array_;
};

}  // namespace kernsmith::neurons
