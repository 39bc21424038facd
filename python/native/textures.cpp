#include "calls.hpp"

namespace kernsmith::python {
namespace {

template <class T, class Class>
void bind_constructor(Class& type) {
  type.def("__init__",
           released([](T* self, const Array& texels, const std::vector<AddressMode>& address, Filter filter,
                       bool normalized, bool scaled, bool layered, int channels, bool software, Where device) {
             const TextureOptions options{address, filter, normalized, scaled, layered, channels, software};
             new (self) T(device.device && device.device != texels.device() ? texels.copy(device) : texels, options);
           }),
           "texels"_a, "address"_a = "clamp", "filter"_a = "point", "normalized"_a = false, "scaled"_a = false,
           "layered"_a = false, "channels"_a = 1, "software"_a = false, "device"_a = nb::none(),
           "Copies the texels, whose last axis is x.\n\n"
           "`address` is 'clamp', 'wrap', 'mirror' or 'border', or a list with one each for x, y and z.\n"
           "`filter` is 'point' or 'linear'. With `normalized`, coordinates run from 0 to 1. With `scaled`, 8- and\n"
           "16-bit integers are read as floats. With `layered`, the first axis counts layers. With 2 or 4 `channels`,\n"
           "the last axis holds the lanes of a texel. `software` uses no texture hardware.");
}

Anything reduce(nb::handle self) {
  const auto texture = read<Texture>(self);
  const TextureOptions& it = texture.options();
  const Array texels = without_lock([&] { return texture.read(); });
  return pickled_as(self.type(), texels, it.address, it.filter, it.normalized, it.scaled, it.layered, it.channels,
                    it.software);
}

}  // namespace

void bind_textures(nb::module_& module) {
  nb::class_<Texture> texture(module, "Texture",
                              "Texels that kernels sample, through a cudaTextureObject_t or a reference.");
  bind_constructor<Texture>(texture);
  texture
      .def(
          "update",
          [](const Texture& self, const ArrayLike& texels) {
            without_lock([&, array = to_array(texels, self.device())] { self.update(array.view()); });
          },
          "texels"_a, "Replaces the texels by those of an array of the same type and shape.")
      .def("read", released([](const Texture& self) { return Array(self.read()); }), "A copy of the texels.")
      .def_prop_ro("device", &Texture::device, "Where it is.")
      .def_prop_ro("dtype", &Texture::dtype, "Of its texels' numbers.")
      .def_prop_ro("shape", &Texture::shape, "Of the array that it was made from.")
      .def_prop_ro("uses_hardware", &Texture::uses_hardware, "Whether the device's texture units sample it.")
      .def("__reduce__", reduce);
  nb::class_<Surface, Texture> surface(module, "Surface",
                                       "A texture that kernels can also read and write texel by texel.");
  bind_constructor<Surface>(surface);
}

}  // namespace kernsmith::python
