#pragma once

#include <string>

namespace bench {

/// The cubin that NVRTC alone makes of `source`, with its own cache off.
std::string compile_with_bare_nvrtc(const std::string& source, const std::string& architecture, bool minimal);

}  // namespace bench
