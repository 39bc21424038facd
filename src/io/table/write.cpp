#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"
#include "io/elements.hpp"
#include "io/formats.hpp"
#include "io/refusal.hpp"
#include "io/table/dialect.hpp"
#include "io/table/table.hpp"

namespace kernsmith::io {
namespace {

class RowWriter {
 public:
  RowWriter(const HostArray& array, char separator)
      : array_(array), columns_(array.shape.size() < 2 ? 1 : array.shape.back()), separator_(1, separator) {
    // "1,5" could be one number; "1, 5" cannot, and other programs read it all the same.
    if (separator == ',' && columns_ > 1 && every_row_could_be_one_number()) separator_ += ' ';
  }

  std::size_t rows() const { return columns_ == 0 ? 0 : element_count(array_) / columns_; }

  void append_row(std::string& text, std::size_t row) const {
    for (std::size_t column = 0; column < columns_; ++column) {
      if (column > 0) text += separator_;
      append_element(text, array_, row * columns_ + column);
    }
    text += '\n';
  }

 private:
  bool every_row_could_be_one_number() const {
    std::string text;
    for (std::size_t row = 0; row < rows(); ++row) {
      text.clear();
      append_row(text, row);
      if (!could_be_one_number(text)) return false;
    }
    return true;
  }

  const HostArray& array_;
  std::size_t columns_;
  std::string separator_;
};

}  // namespace

std::string format_table(const HostArray& array, char separator) {
  const RowWriter writer(array, separator);
  std::string text;
  for (std::size_t row = 0; row < writer.rows(); ++row) writer.append_row(text, row);
  return text;
}

void check_table_writable(const Shape& shape) {
  if (shape.size() > 2 || std::ranges::count(shape, 0) > 0) {
    fail<Refusal>("the shape is {}; a table takes up to two axes, none empty, and .npy any", format_shape(shape));
  }
}

void write_table(const std::string& path, const HostArray& array, char separator) {
  const RowWriter writer(array, separator);
  OutputFile file(path);
  std::string text;
  for (std::size_t row = 0; row < writer.rows(); ++row) {
    writer.append_row(text, row);
    if (text.size() < 1 << 20) continue;
    file.write(text);
    text.clear();
  }
  file.write(text);
  file.commit();
}

}  // namespace kernsmith::io
