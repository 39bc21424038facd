#include "solvers/neurons/model/columns.hpp"

#include "solvers/common/reals.hpp"

namespace kernsmith::neurons {

const std::vector<double>& Columns::read(std::size_t column) {
  Column& own = columns_[column];
  if (!own.is_on_host) own.values = solvers::download_reals(array_->slice(0, column, column + 1));
  own.is_on_host = true;
  own.values.resize(length_);
  return own.values;
}

std::vector<double>& Columns::write(std::size_t column) {
  read(column);
  columns_[column].is_on_device = false;
  ++columns_[column].version;
  return columns_[column].values;
}

void Columns::leave_device() {
  for (std::size_t column = 0; column < count(); ++column) {
    if (!columns_[column].is_on_host) read(column);
    columns_[column].is_on_device = false;
  }
  array_.reset();
}

void Columns::resize(std::int64_t length) {
  leave_device();
  for (Column& own : columns_) {
    if (!own.values.empty()) own.values.resize(length);
  }
  length_ = length;
}

const Array& Columns::on(const Device& device, DType dtype) {
  if (array_ && (array_->device() != device || array_->dtype() != dtype)) leave_device();
  if (!array_) array_ = zeros({std::ssize(columns_), length_}, dtype, device);
  for (std::size_t column = 0; column < count(); ++column) {
    Column& own = columns_[column];
    if (!own.is_on_device && !own.values.empty()) {
      const Array row = array_->slice(0, column, column + 1);
      row.assign(solvers::upload_reals(own.values, dtype, device).reshape({1, length_}));
    }
    own.is_on_device = true;
  }
  return *array_;
}

}  // namespace kernsmith::neurons
