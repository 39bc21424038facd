#pragma once

#include <kernsmith/dtype.hpp>
#include <map>

#include "source/prelude.hpp"

namespace kernsmith::detail {

/// The C type in which kernels compute with `type`. A bool is a byte, 0 or 1, and a half is a float that has been
/// rounded to one.
std::string_view value_type(DType type);
/// The C type of its elements in memory.
std::string_view storage_type(DType type);

/// C expressions that turn an element in memory into a value, and back.
std::string unpack(DType type, std::string_view element);
std::string pack(DType type, std::string_view value);

/// Writes C expressions, and collects the functions of kernels/functions/ that they call.
class DeviceCode {
 public:
  /// `arguments` have commas between them. A result in half precision still has to be rounded.
  std::string call(std::string_view function, DType family, std::string_view arguments);
  /// `value` is a name.
  std::string convert(std::string_view value, DType from, DType to);

  /// Of the functions called so far.
  std::string definitions() const;

 private:
  std::map<DType, source::NameSet> wanted_;
};

std::string round_to_half(std::string_view value);

}  // namespace kernsmith::detail
