#pragma once

#include <kernsmith/argument.hpp>
#include <kernsmith/internals.hpp>

namespace kernsmith {

namespace detail {
struct TextureState;
}

/// What lies beyond the edge of a texture that holds `a b c d`, by CUDA's names.
enum class AddressMode : std::uint8_t {
  Wrap,    ///< `c d | a b c d | a b`
  Clamp,   ///< `a a | a b c d | d d`
  Mirror,  ///< `b a | a b c d | d c`, which for arrays is Boundary::Reflect.
  Border,  ///< `0 0 | a b c d | 0 0`
};

enum class Filter : std::uint8_t { Point, Linear };

struct TextureOptions {
  /// One for all coordinates, or one each for x, y and z.
  std::vector<AddressMode> address = {AddressMode::Clamp};
  /// Texel i is centered at i + 0.5. Linear needs floating, complex or scaled texels.
  Filter filter = Filter::Point;
  /// Coordinates run from 0 to 1, not to the extent.
  bool normalized = false;
  /// 8- and 16-bit integers are read as floats from 0, or -1, to 1.
  bool scaled = false;
  /// The first axis counts layers.
  bool layered = false;
  /// With 2 or 4, the last axis has that extent, and a texel is a vector such as float4.
  int channels = 1;
  /// Uses no texture hardware, and so gives the same results on every device.
  bool software = false;
};

/// A handle to texels that kernels sample, through a parameter of type cudaTextureObject_t or, by Program::bind, a
/// `texture<...>` reference. It has its own copy of them. Its last axis, apart from channels, is x.
class Texture {
 public:
  /// Of 1 to 3 axes, or layers of 1 or 2. Throws ArgumentError for options that do not suit the array.
  explicit Texture(const View& texels, const TextureOptions& options = {}) : Texture(texels, options, false) {}
  /// From host memory in C order.
  template <Element T>
  Texture(const std::vector<T>& texels, const Shape& shape, const TextureOptions& options = {},
          const Device& device = Device::best())
      : Texture(uploaded(texels.data(), texels.size(), dtype_of<T>(), shape, device), options) {}

  /// Replaces the texels by those of an array of the same type and shape, in the order of the default queue.
  void update(const View& texels) const;
  template <Element T>
  void update(const std::vector<T>& texels) const {
    update(uploaded(texels.data(), texels.size(), dtype_of<T>(), shape(), device()));
  }
  /// A copy of the texels; an Array can be made from it.
  View read() const;

  Device device() const;
  DType dtype() const;
  const Shape& shape() const;
  const TextureOptions& options() const;
  /// False where the device has no hardware for this texture, or none that gives what the options ask for.
  bool uses_hardware() const;

 protected:
  Texture(const View& texels, const TextureOptions& options, bool writable);

 private:
  friend struct detail::Internals;
  const std::shared_ptr<detail::TextureState>& state() const { return state_; }

  static View uploaded(const void* data, std::size_t count, DType dtype, const Shape& shape, const Device& device);

  std::shared_ptr<detail::TextureState> state_;
};

/// A texture that kernels can also read and write texel by texel, through a cudaSurfaceObject_t or a `surface<...>`
/// reference. A kernel that writes it should not sample it too.
class Surface : public Texture {
 public:
  explicit Surface(const View& texels, const TextureOptions& options = {}) : Texture(texels, options, true) {}
};

}  // namespace kernsmith
