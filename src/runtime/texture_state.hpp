#pragma once

#include "base/internals.hpp"
#include "runtime/argument_checks.hpp"
#include "runtime/device_state.hpp"

namespace kernsmith::detail {

/// What is behind a Texture: the hardware's, or a buffer with a header and the texels.
struct TextureState {
  DeviceState* device = nullptr;
  DType dtype = DType::Float32;
  Shape shape;
  TextureOptions options;
  int dimensions = 0;
  bool is_writable = false;
  std::unique_ptr<backend::HardwareTexture> hardware;
  Usage hardware_usage;
  std::optional<View> memory;

  Usage* usage() { return memory ? state_of(memory->buffer()).usage : &hardware_usage; }
  /// What a kernel gets on a device with addresses.
  std::uint64_t handle(Parameter::Kind kind) const;

  ~TextureState();
};

/// What of the texture a use in a kernel cannot take.
Misfit check_texture(const Parameter& use, const TextureState& texture);

}  // namespace kernsmith::detail
