#pragma once

#include "backend/backend.hpp"
#include "backend/cuda/driver.hpp"

namespace kernsmith::backend::cuda {

/// Null if it is beyond the hardware's limits.
std::unique_ptr<HardwareTexture> make_texture(const Context& context, const TextureFormat& format);

BoxCopy texel_copy(const HardwareTexture& texture, Address texels, bool into_texture);

}  // namespace kernsmith::backend::cuda
