#include "backend/cuda/texture.hpp"

#include "base/errors.hpp"

namespace kernsmith::backend::cuda {
namespace {

// The driver's descriptors, with its layout.
struct ArrayDescriptor {
  std::size_t width, height, depth;
  int format;
  unsigned channels, flags;
};

struct ResourceDescriptor {
  int type;  // 0 for an array.
  ArrayHandle array;
  int rest_of_union[30];
  unsigned flags;
};

struct SamplerDescriptor {
  int boundary[3];  // Numbered as kernsmith's.
  int filter;
  unsigned flags;
  int unused[21];
};

int format_of(DType channel) {
  if (is_floating(channel)) return channel == DType::Float16 ? 0x10 : 0x20;
  return (is_signed_integer(channel) ? 8 : 1) + static_cast<int>(size_of(channel) / 2);
}

struct CudaTexture final : HardwareTexture {
  explicit CudaTexture(const Context& owner) : context(owner) {}
  ~CudaTexture() override {
    const InContext api(context);
    if (surface != 0) api->destroy_surface(surface);
    if (sampler != 0) api->destroy_sampler(sampler);
    if (array != nullptr) api->destroy_array(array);
  }

  const Context& context;
  ArrayHandle array = nullptr;
  BoxCopy box{};
};

}  // namespace

std::unique_ptr<HardwareTexture> make_texture(const Context& context, const TextureFormat& format) {
  const TextureOptions& options = format.options;
  const auto extent = [&](int axis) { return static_cast<std::size_t>(format.extent[axis]); };
  const std::size_t height = format.dimensions > 1 ? extent(1) : 0;
  const std::size_t depth = options.layered ? extent(format.dimensions) : format.dimensions > 2 ? extent(2) : 0;
  const ArrayDescriptor array{extent(0),
                              height,
                              depth,
                              format_of(format.channel),
                              static_cast<unsigned>(format.channels),
                              (options.layered ? 1U : 0U) | (format.is_writable ? 2U : 0U)};
  const InContext api(context);
  auto texture = std::make_unique<CudaTexture>(context);
  const Result result = api->create_array(&texture->array, &array);
  if (result == invalid_value) return nullptr;
  if (result == out_of_memory) fail<OutOfMemoryError>("the device has no room for the texture");
  check(result, "make a texture");
  texture->box = {.width_bytes = extent(0) * format.channels * size_of(format.channel),
                  .height = std::max<std::size_t>(height, 1),
                  .depth = std::max<std::size_t>(depth, 1)};

  const ResourceDescriptor resource{.array = texture->array};
  const bool as_integers = !is_floating(format.channel) && !options.scaled;
  SamplerDescriptor sampler{.filter = options.filter == Filter::Linear,
                            .flags = (as_integers ? 1U : 0U) | (options.normalized ? 2U : 0U)};
  for (int axis = 0; axis < 3; ++axis) sampler.boundary[axis] = static_cast<int>(options.address[axis]);
  check(api->create_sampler(&texture->sampler, &resource, &sampler, nullptr), "make a texture");
  if (format.is_writable) check(api->create_surface(&texture->surface, &resource), "make a surface");
  return texture;
}

BoxCopy texel_copy(const HardwareTexture& texture, Address texels, bool into_texture) {
  const auto& own = static_cast<const CudaTexture&>(texture);
  BoxCopy copy = own.box;
  (into_texture ? copy.from : copy.to) = {
      .memory_type = BoxCopy::InDevice, .device = texels, .pitch = copy.width_bytes, .height = copy.height};
  (into_texture ? copy.to : copy.from) = {.memory_type = BoxCopy::InArray, .array = own.array};
  return copy;
}

}  // namespace kernsmith::backend::cuda
