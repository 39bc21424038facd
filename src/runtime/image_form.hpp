#pragma once

#include "backend/backend.hpp"

/// How a compiled program stands in the cache.
namespace kernsmith::detail {

/// Part of every key, so that an entry is only ever read by the code that wrote it.
constexpr std::string_view image_format = "kernsmith image 1";

std::string pack_image(const backend::Image& image);

/// Throws FileError for what `pack_image` cannot have written.
backend::Image unpack_image(std::string_view bytes);

}  // namespace kernsmith::detail
