#pragma once

#include <cstddef>
#include <string_view>

namespace kernsmith::io {

enum class Format { Npy, Npz, Png, Tiff, Bmp, Jpeg, Table };

/// How much of a file `identify` looks at.
constexpr std::size_t signature_bytes = 1024;

/// The format of a file that starts with `head`. Throws Refusal for any other, by name where it is known.
Format identify(std::string_view head);

}  // namespace kernsmith::io
