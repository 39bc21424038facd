#pragma once

#include <kernsmith/array.hpp>
#include <kernsmith/family.hpp>

namespace kernsmith::neighbors::detail {

/// The text of the family.
const std::string& family_source();

/// The values that every kernel needs on this device.
Values device_values(DType dtype, const Device& device);

/// A kernel of the built-in family, which gets those values too.
FamilyKernel built_in(const std::string& name, Values values, DType dtype, const Device& device);

}  // namespace kernsmith::neighbors::detail
