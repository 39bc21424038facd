#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kernsmith {

/// The SHA-256 of a list of fields, as 64 hexadecimal digits. Moving bytes from one field to another changes it.
std::string digest(const std::vector<std::string_view>& fields);

}  // namespace kernsmith
