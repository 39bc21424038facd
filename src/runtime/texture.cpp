#include <algorithm>
#include <kernsmith/queue.hpp>
#include <utility>

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "base/text.hpp"
#include "runtime/layout.hpp"
#include "runtime/numbers.hpp"
#include "runtime/texture_state.hpp"
#include "source/prelude/texture_header.h"

namespace kernsmith {
namespace {

using detail::real_type;
using detail::TextureState;

// A complex number is two channels.
int channel_count(const TextureState& texture) {
  return texture.options.channels * (is_complex(texture.dtype) ? 2 : 1);
}

void check_options(const TextureState& texture) {
  const TextureOptions& options = texture.options;
  const DType dtype = texture.dtype;
  const auto refuse = [&](std::string_view reason) {
    fail<ArgumentError>("cannot make a texture of {} with shape {}: {}", name_of(dtype), format_shape(texture.shape),
                        reason);
  };
  if (options.channels != 1 && options.channels != 2 && options.channels != 4) refuse("a texel has 1, 2 or 4 channels");
  if (dtype == DType::Bool || size_of(dtype) * options.channels > 16)
    refuse("a texel is numbers of at most 16 bytes in all");
  if (texture.dimensions < 1 || texture.dimensions + options.layered > 3)
    refuse("it has 1 to 3 axes, or layers of 1 or 2, and then one for any channels");
  if (options.channels > 1 && texture.shape.back() != options.channels)
    refuse(fmt::format("its last axis is not its {} channels", options.channels));
  if (std::any_of(texture.shape.begin(), texture.shape.end(),
                  [](std::int64_t extent) { return extent < 1 || extent > INT32_MAX; }))
    refuse("each extent is from 1 to 2^31 - 1");
  if (options.scaled && (!is_integer(dtype) || size_of(dtype) > 2)) refuse("only 8- and 16-bit integers can be scaled");
  if (options.filter == Filter::Linear && is_integer(dtype) && !options.scaled)
    refuse("integers can be filtered only if they are scaled");
  if (options.address.size() != 1 && std::ssize(options.address) != texture.dimensions)
    refuse("give one address mode, or one for each coordinate");
  if (real_type(dtype) == DType::Float64 && !texture.device->info.has_float64)
    fail<UnsupportedError>("{} has no float64", texture.device->info.id);
}

backend::TextureFormat format_of(const TextureState& texture) {
  const DType channel = real_type(texture.dtype);
  const bool is_wide = size_of(channel) == 8;
  backend::TextureFormat format{is_wide ? DType::UInt32 : channel,
                                channel_count(texture) * (is_wide ? 2 : 1),
                                texture.dimensions,
                                {1, 1, 1},
                                texture.options,
                                texture.is_writable};
  std::reverse_copy(texture.shape.begin(), texture.shape.begin() + texture.dimensions + texture.options.layered,
                    format.extent.begin());
  format.options.address.resize(texture.dimensions, texture.options.address[0]);
  format.options.address.resize(3, AddressMode::Clamp);
  return format;
}

// The hardware cannot blend wide numbers, and silently clamps where plain coordinates should repeat. A plain row is
// best read from plain memory, where it may have any length.
bool suits_hardware(const TextureState& texture) {
  const TextureOptions& options = texture.options;
  const bool blends = options.filter == Filter::Linear;
  const bool repeats = std::any_of(options.address.begin(), options.address.end(), [](AddressMode each) {
    return each == AddressMode::Wrap || each == AddressMode::Mirror;
  });
  const bool is_plain_row =
      texture.dimensions == 1 && !options.layered && !blends && !options.normalized && !texture.is_writable;
  return !options.software && !(blends && size_of(real_type(texture.dtype)) == 8) && (options.normalized || !repeats) &&
         !is_plain_row;
}

std::unique_ptr<backend::HardwareTexture> create_in_hardware(detail::DeviceState& device,
                                                             const backend::TextureFormat& format) {
  const auto create = [&] { return device.driver->create_texture(format); };
  try {
    return device.explaining_faults(create);
  } catch (const OutOfMemoryError&) {
    device.pool.release();
    return device.explaining_faults(create);
  }
}

View create_in_memory(const TextureState& texture, const backend::TextureFormat& format) {
  const DType channel = real_type(texture.dtype);
  ks_texture_header header{.is_linear = texture.options.filter == Filter::Linear,
                           .is_normalized = texture.options.normalized,
                           .is_float = is_floating(channel),
                           .is_signed = is_signed_integer(channel),
                           .is_scaled = texture.options.scaled,
                           .channels = channel_count(texture),
                           .channel_bytes = static_cast<int>(size_of(channel))};
  for (int axis = 0; axis < 3; ++axis) {
    header.extent[axis] = static_cast<int>(format.extent[axis]);
    header.boundary[axis] = static_cast<int>(format.options.address[axis]);
  }
  const auto device = handle_to<Device>(*texture.device);
  View memory(Buffer(sizeof header + byte_size(texture.dtype, texture.shape), device), DType::UInt8, {sizeof header});
  device.queue().upload(memory, &header, sizeof header);
  return memory;
}

View room_for(const TextureState& texture) {
  return {Buffer(byte_size(texture.dtype, texture.shape), handle_to<Device>(*texture.device)), texture.dtype,
          texture.shape};
}

View texels_in_memory(const TextureState& texture) {
  const View packed(texture.memory->buffer(), texture.dtype, texture.shape);
  return {packed.buffer(), packed.dtype(), packed.shape(), packed.strides(), sizeof(ks_texture_header)};
}

void copy_texels(TextureState& texture, const View& texels, bool into_texture) {
  const detail::Access accesses[] = {{texture.usage(), into_texture}, {state_of(texels.buffer()).usage, !into_texture}};
  texture.device->submit(
      texture.device->default_lane,
      {.label = "copy",
       .action = detail::Command::CopyTexels{texture.hardware.get(), detail::region_of(texels), into_texture},
       .accesses = accesses,
       .work = {2.0 * static_cast<double>(texels.nbytes())}});
}

}  // namespace

namespace detail {

TextureState::~TextureState() {
  if (hardware == nullptr) return;
  if (device->is_inherited() || is_exiting()) {
    leave_to_parent(std::move(hardware));
    return;
  }
  try {
    // Textures are large and in no pool, so they do not wait long for the work that uses them.
    device->timeline.retire(std::move(hardware), std::move(hardware_usage), 4);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next call on the device reports the fault.
  }
}

std::uint64_t TextureState::handle(Parameter::Kind kind) const {
  if (memory) return region_of(*memory).address() | std::uint64_t{1} << 63;
  return kind == Parameter::Kind::Surface ? hardware->surface : hardware->sampler;
}

Misfit check_texture(const Parameter& use, const TextureState& texture) {
  const TextureOptions& options = texture.options;
  const bool samples = use.kind == Parameter::Kind::Texture;
  if (!samples && !texture.is_writable) return "a Texture, which cannot be written; make a Surface";
  const DType stored = real_type(texture.dtype);
  const DType read = options.scaled || stored == DType::Float16 ? DType::Float32 : stored;
  const std::size_t bytes = size_of(texture.dtype) * options.channels;
  bool fits = !use.dtype || (!samples && use.size == bytes);
  if (use.dtype && samples) {
    const bool same_numbers = use.dtype == read || (use.is_char && size_of(read) == 1);
    // Older code carries wide numbers as pairs of int.
    const bool as_words = (size_of(stored) == 8 || is_complex(texture.dtype)) && is_integer(*use.dtype) &&
                          size_of(*use.dtype) == 4 && use.size == bytes && options.filter == Filter::Point;
    fits = (same_numbers && std::cmp_less_equal(use.lanes, channel_count(texture)) &&
            (options.scaled || !use.is_scaled)) ||
           as_words;
  }
  if (fits && (use.dimensions == 0 || (use.dimensions == texture.dimensions && use.is_layered == options.layered)))
    return std::nullopt;
  const Parameter given{.kind = use.kind,
                        .dtype = texture.dtype,
                        .lanes = static_cast<std::size_t>(options.channels),
                        .dimensions = texture.dimensions,
                        .is_layered = options.layered};
  const bool could_scale = samples && use.dtype == DType::Float32 && is_integer(stored) && size_of(stored) <= 2;
  return "a " + given.type_name() +
         (options.scaled ? ", scaled to float32"
          : could_scale  ? ", which is not scaled"
                         : "");
}

}  // namespace detail

Texture::Texture(const View& texels, const TextureOptions& options, bool writable)
    : state_(std::make_shared<TextureState>()) {
  TextureState& texture = *state_;
  texture.device = &state_of(texels.device());
  texture.dtype = texels.dtype();
  texture.shape = texels.shape();
  texture.options = options;
  texture.dimensions = texels.ndim() - options.layered - (options.channels > 1);
  texture.is_writable = writable;
  texture.hardware_usage.owner = state_;
  check_options(texture);
  const backend::TextureFormat format = format_of(texture);
  if (suits_hardware(texture)) texture.hardware = create_in_hardware(*texture.device, format);
  if (texture.hardware == nullptr) texture.memory = create_in_memory(texture, format);
  update(texels);
}

void Texture::update(const View& texels) const {
  if (texels.dtype() != dtype() || texels.shape() != shape()) {
    fail<ArgumentError>("cannot update a texture of {} with shape {} from {} with shape {}", name_of(dtype()),
                        format_shape(shape()), name_of(texels.dtype()), format_shape(texels.shape()));
  }
  if (state_->memory) return device().queue().copy(texels_in_memory(*state_), texels);
  if (texels.is_contiguous() && texels.device() == device() && texels.is_aligned(16))
    return copy_texels(*state_, texels, true);
  const View packed = room_for(*state_);
  device().queue().copy(packed, texels);
  copy_texels(*state_, packed, true);
}

View Texture::read() const {
  View copy = room_for(*state_);
  state_->memory ? device().queue().copy(copy, texels_in_memory(*state_)) : copy_texels(*state_, copy, false);
  return copy;
}

View Texture::uploaded(const void* data, std::size_t count, DType dtype, const Shape& shape, const Device& device) {
  if (count * size_of(dtype) != byte_size(dtype, shape))
    fail<ArgumentError>("{} numbers do not fill a texture with shape {}", count, format_shape(shape));
  View view(Buffer(byte_size(dtype, shape), device), dtype, shape);
  device.queue().upload(view, data, view.nbytes());
  return view;
}

Device Texture::device() const { return handle_to<Device>(*state_->device); }
DType Texture::dtype() const { return state_->dtype; }
const Shape& Texture::shape() const { return state_->shape; }
const TextureOptions& Texture::options() const { return state_->options; }
bool Texture::uses_hardware() const { return state_->hardware != nullptr; }

}  // namespace kernsmith
