#pragma once

#include <kernsmith/kernsmith.hpp>

namespace kernsmith::cli {

/// The VALUE of a PARAMETER=VALUE, read as the parameter's type asks. It owns what its Argument refers to.
class ParameterValue {
 public:
  /// For a variable, numbers or a file may give several elements. Throws ArgumentError, and FileError.
  ParameterValue(const Parameter& parameter, bool is_variable, const std::string& text, const Device& device,
                 const LoadOptions& options);

  Argument argument() const;
  const std::optional<Array>& array() const { return array_; }

 private:
  bool read_numbers(const Parameter& parameter, const std::string& text);

  std::optional<Array> array_;
  std::optional<Local> local_;
  DType dtype_ = DType::UInt8;
  std::vector<std::byte> values_;
  bool is_null_ = false;
};

}  // namespace kernsmith::cli
