#pragma once

#include <string>
#include <string_view>

#include "io/host_array.hpp"

namespace kernsmith::io {

/// The samples as stored, in uint8 or uint16: (h, w) for gray, else (h, w, channels). Throws Refusal.
HostArray read_png(std::string_view bytes);

/// Throws Refusal if no values could make an image of such an array.
void check_png_writable(DType dtype, const Shape& shape);

/// Rounds other types than uint8 and uint16 to the first of them that holds all. Throws Refusal or FileError.
void write_png(const std::string& path, const HostArray& array);

}  // namespace kernsmith::io
