#pragma once

#include <span>

#include "io/image/tiff_page.hpp"

namespace kernsmith::io {

/// Throws Refusal if the current page's block `index`, which libtiff has `decoded`, is deflated and fails its checksum.
/// libtiff stops once it has the block's bytes, and so does not come to the checksum of damage that yields more.
void verify_checksum(TiffHandle& handle, const TiffPage& page, std::uint32_t index, std::span<const std::byte> decoded);

}  // namespace kernsmith::io
