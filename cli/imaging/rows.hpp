#pragma once

#include "base/files.hpp"
#include "output.hpp"

namespace kernsmith::cli {

/// Writes objects of numbers and text as CSV, a row at a time, under a header of the first one's keys. A list takes a
/// column for each item. NaN and null are "nan". The file appears whole or not at all.
class CsvRows {
 public:
  /// "-" prints, and "" writes nothing. Throws UsageError for "-" beside --json.
  CsvRows(const std::string& path, bool json, const std::vector<std::string>& inputs);

  bool prints() const { return prints_; }
  bool is_wanted() const { return prints_ || file_; }
  void add(const Json& row);
  void commit();

 private:
  bool prints_;
  std::optional<OutputFile> file_;
  std::string pending_;
  bool has_header_ = false;
};

/// With the digits that a float32 result has.
Json rounded(double value);

}  // namespace kernsmith::cli
