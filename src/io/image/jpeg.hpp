#pragma once

#include <string>
#include <string_view>

#include "io/host_array.hpp"

namespace kernsmith::io {

/// uint8 of (h, w) for gray, else (h, w, 3). Throws Refusal.
HostArray read_jpeg(std::string_view bytes);

/// Throws Refusal if no values could make an image of such an array.
void check_jpeg_writable(DType dtype, const Shape& shape);

/// Rounds other types to uint8. Throws Refusal or FileError.
void write_jpeg(const std::string& path, const HostArray& array);

}  // namespace kernsmith::io
