#pragma once

#include <kernsmith/load_options.hpp>

#include "io/host_array.hpp"
#include "io/table/lines.hpp"

namespace kernsmith::io {

/// A table whose rows need not be all numbers. Its header is the first line of labels that is as wide as a row; or the
/// first line, if one of `picks` names a cell of it or it alone starts with an empty one, as pandas writes it.
class LabeledTable {
 public:
  /// `text` has "\n" for every line ending, and outlives it. Throws Refusal.
  LabeledTable(std::string_view text, const LoadOptions& options, const std::vector<std::string>& picks);

  /// Without a header or a label, nothing tells a separator from a decimal comma.
  bool is_usable() const;
  const TableHeading& heading() const { return heading_; }
  /// With NaN where a value is missing. Throws Refusal.
  HostArray read(std::size_t column, const std::string& path, const LoadOptions& options) const;
  /// What may have been read otherwise than it was meant.
  std::vector<std::string> doubts() const;

 private:
  void find_header(const std::vector<std::string>& picks);
  /// The first row that seems to be a total of the others, or null.
  const Line* find_summary() const;
  void check_row(const Line& row, const Cells& cells) const;

  std::string_view text_;
  std::vector<Line> rows_;
  TableHeading heading_;
  std::size_t header_line_ = 0;
  char separator_ = ' ';
};

}  // namespace kernsmith::io
