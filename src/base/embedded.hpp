#pragma once

#include <string_view>

namespace kernsmith {

/// The text of a file of device code that the build put into the library, by its path under src/.
std::string_view embedded_file(std::string_view path);

}  // namespace kernsmith
