#pragma once

#include <kernsmith/array.hpp>

#include "imaging_commands.hpp"

namespace kernsmith::cli {

/// Arrays of one shape by name. Those on a grid start with "x" and "y", and the others have a value for each pixel.
using NamedFields = std::vector<std::pair<std::string, Array>>;

/// What --map and --save-fields write.
class FieldFiles {
 public:
  /// Throws UsageError, or FileError for a place that cannot be written.
  explicit FieldFiles(const FrameFlags& flags);

  bool is_wanted() const { return !maps_.empty() || !flags_.save_fields.empty(); }
  /// Writes the files whose names have {}, and keeps the fields for `finish`. `plane` is the photograph's shape.
  void add(NamedFields fields, const Shape& plane, std::int64_t frame, const std::string& name);
  /// Writes the others.
  void finish() const;

 private:
  void write(bool numbered) const;

  const FrameFlags& flags_;
  std::vector<std::pair<std::string, std::string>> maps_;
  std::vector<double> limits_;
  NamedFields fields_;
  Shape plane_;
  std::int64_t frame_ = 0;
  std::string name_;
};

}  // namespace kernsmith::cli
