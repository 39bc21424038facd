#include "base/text.hpp"
#include "calls.hpp"
#include "host_memory.hpp"
#include "operands.hpp"

namespace kernsmith::python {
namespace {

// The same buffer in another layout.
Array restrided(const Array& x, const Shape& shape, const Shape& strides, std::int64_t offset,
                std::optional<DType> dtype) {
  const View& view = x.view();
  std::int64_t start = 0;
  if (__builtin_add_overflow(view.offset(), offset, &start)) start = -1;
  const View other(view.buffer(), dtype.value_or(view.dtype()), shape, strides, start);
  return view.is_read_only() ? other.read_only() : other;
}

Array reinterpreted(const Array& x, DType dtype) {
  Shape shape = x.shape();
  Shape strides = x.view().strides();
  const auto from = static_cast<std::int64_t>(size_of(x.dtype()));
  const auto to = static_cast<std::int64_t>(size_of(dtype));
  if (from != to) {
    if (shape.empty() || (shape.back() > 1 && strides.back() != from) || shape.back() * from % to != 0) {
      fail<ArgumentError>(
          "cannot view {} with shape {} as {}: the last axis must be contiguous, and hold whole elements",
          name_of(x.dtype()), format_shape(shape), name_of(dtype));
    }
    shape.back() = shape.back() * from / to;
    strides.back() = to;
  }
  return restrided(x, shape, strides, 0, dtype);
}

Array part_of(const Array& x, int which) {
  if (!is_complex(x.dtype())) return which == 0 ? x : zeros_like(x).read_only();
  const DType real = x.dtype() == DType::Complex64 ? DType::Float32 : DType::Float64;
  return restrided(x, x.shape(), x.view().strides(),
                   x.size() == 0 ? 0 : which * static_cast<std::int64_t>(size_of(real)), real);
}

// As in x.reshape(2, 3) or x.reshape((2, 3)).
nb::handle spread(const nb::args& given) { return given.size() == 1 ? nb::handle(given[0]) : nb::handle(given); }

// A method whose work is done by the function of that name in the package's Python half.
void forward(nb::class_<Array>& array, const char* name, const char* module, const char* function,
             const char* signature, const char* doc) {
  array.def(
      name,
      [=](nb::handle self, const nb::args& args, const nb::kwargs& kwargs) {
        return from_package(module, function)(self, *args, **kwargs);
      },
      nb::sig(fmt::format("def {}(self{}", name, signature).c_str()), doc);
}

void bind_properties(nb::module_& module, nb::class_<Array>& array) {
  array.def_prop_ro("device", &Array::device, "Where its elements are.")
      .def_prop_ro("dtype", &Array::dtype, "NumPy's type of its elements.")
      .def_prop_ro("shape", &Array::shape, "The extent of each axis.")
      .def_prop_ro("ndim", &Array::ndim, "The number of axes.")
      .def_prop_ro("size", &Array::size, "The number of elements.")
      .def_prop_ro(
          "itemsize", [](const Array& x) { return size_of(x.dtype()); }, "The bytes of one element.")
      .def_prop_ro(
          "nbytes", [](const Array& x) { return byte_size(x.dtype(), x.shape()); }, "The bytes of all elements.")
      .def_prop_ro("is_pending", &Array::is_pending, "Whether its elements have yet to be computed.")
      .def_prop_ro("strides", released([](const Array& x) { return x.view().strides(); }), "In bytes.")
      .def_prop_ro("is_contiguous", released([](const Array& x) { return x.is_pending() || x.view().is_contiguous(); }),
                   "Whether its elements lie in C order without gaps, as a kernel's pointer needs them.")
      .def_prop_ro("is_read_only", released([](const Array& x) { return !x.is_pending() && x.view().is_read_only(); }),
                   "Whether writing to it is refused.")
      .def_prop_ro("base", released([](const Array& x) {
                     const Buffer& buffer = x.view().buffer();
                     return restrided(x, {static_cast<std::int64_t>(buffer.size())}, {1}, -x.view().offset(),
                                      DType::UInt8);
                   }),
                   "All bytes of the buffer that it lies in.")
      .def_prop_ro("offset", released([](const Array& x) { return x.view().offset(); }),
                   "Of its first element in `base`.")
      .def_prop_ro("T", released([](const Array& x) { return x.transpose(); }), "With the axes in reverse order.");
  for (const int which : {0, 1}) {
    const auto get = [which](const ArrayLike& x) {
      return without_lock([&, array = to_array(x)] { return part_of(array, which); });
    };
    const auto set = [get](const ArrayLike& x, const ArrayLike& value) { wrap(get(x))[nb::ellipsis()] = value; };
    const char* doc = which == 0 ? "The real parts, as a view." : "The imaginary parts, as a view.";
    array.def_prop_rw(which == 0 ? "real" : "imag", get, set, doc);
    module.def(
        which == 0 ? "real" : "imag",
        [which, get](const ArrayLike& x) {
          const Array* own = array_of(x);
          return own != nullptr && own->is_pending()
                     ? without_lock([&] { return which == 0 ? real(*own) : imag(*own); })
                     : get(x);
        },
        "val"_a, "A view, as in NumPy; of a pending array, a pending one.");
  }
}

void bind_methods(nb::class_<Array>& array) {
  array
      .def(
          "evaluate",
          [](const Result& self) {
            const Array* x = array_of(self);
            if (x == nullptr) throw nb::type_error("expected an Array");
            if (x->is_pending()) without_lock([x] { x->evaluate(); }, Call::Brief);
            return self;
          },
          "Computes it now if it is pending, without waiting for that. Returns itself.")
      .def("address", released([](const Array& x) { return x.view().address(); }),
           "The device address of its first element. Keep the array alive while that is in use.")
      .def("read_only", released(&Array::read_only), "A view that refuses writes, and that kernels take only as const.")
      .def("copy", released([](const Array& x, Where device) { return x.copy(device.device.value_or(x.device())); }),
           nb::kw_only(), "device"_a = nb::none(), "A new contiguous array, on its own device or another.")
      .def("astype", released([](const Array& x, DType dtype, bool copy) {
             return copy || dtype != x.dtype() ? x.astype(dtype) : x;
           }),
           "dtype"_a, nb::kw_only(), "copy"_a = true, "With another type. A complex number loses its imaginary part.")
      .def("view", released(reinterpreted), "dtype"_a, "The same bytes as another type.")
      .def(
          "reshape",
          [](const Array& x, const nb::args& shape, const nb::kwargs& keywords) {
            for (const auto& [name, value] : keywords) {
              if (!name.equal(nb::str("order"))) throw nb::type_error("reshape has only the keyword order");
              read_choice(value, "C");
            }
            return without_lock([&, extents = read<Shape>(spread(shape))] { return x.reshape(extents); });
          },
          nb::sig("def reshape(self, *shape: kernsmith._hints.ShapeLike, order: str = 'C') -> Array"),
          "Shares its elements where their layout allows that. One extent may be -1.")
      .def(
          "transpose",
          [](const Array& x, const nb::args& axes) {
            return without_lock(
                [&, order = axes.empty() ? Axes() : read<Axes>(spread(axes))] { return x.transpose(order); });
          },
          nb::sig("def transpose(self, *axes: kernsmith._hints.ShapeLike | None) -> Array"),
          "With its axes in this order, by default reversed.")
      .def("ravel", released([](const Array& x) { return ascontiguousarray(x).reshape({x.size()}); }),
           "With one axis; a copy unless it is contiguous.")
      .def("flatten", released([](const Array& x) { return x.copy().reshape({x.size()}); }), "A copy with one axis.")
      .def("fill", released([](const Array& x, Number value) { x.device().queue().fill(x, value); }), "value"_a,
           "Sets every element.")
      .def("__len__",
           [](const Array& x) {
             if (x.ndim() == 0) fail<ArgumentError>("an array with no axes has no length");
             return x.shape()[0];
           })
      .def("__copy__", released([](const Array& x) { return x.copy(); }));
}

void bind_host_side(nb::class_<Array>& array) {
  forward(array, "item", "_numpy", "item", ") -> typing.Any", "Its only element, as a number of Python's.");
  forward(array, "tolist", "_numpy", "tolist", ") -> typing.Any", "Its elements as nested lists.");
  forward(array, "tobytes", "_numpy", "tobytes", ") -> bytes", "Its elements in C order.");
  forward(array, "assign", "_numpy", "assign", ", value: kernsmith._hints.ArrayLike) -> None",
          "The same as `x[...] = value`.");
  forward(array, "round", "_routines", "round", ", decimals: int = 0, out: Array | None = None) -> Array",
          "As `numpy.round`.");
  forward(array, "__round__", "_numpy", "rounded", ", ndigits: int | None = None, /) -> typing.Any",
          "Its only element.");
  forward(array, "__divmod__", "_numpy", "divided", ", other: kernsmith._hints.ArrayLike, /) -> tuple[Array, Array]",
          "As NumPy's.");
  forward(array, "__array_function__", "_numpy", "function",
          ", function: typing.Any, types: typing.Any, args: typing.Any, kwargs: typing.Any, /) -> typing.Any",
          "NumPy's functions that give views give views of it.");
  forward(array, "__bool__", "_numpy", "truth", ") -> bool", "Of its only element.");
  forward(array, "__int__", "_numpy", "integer", ") -> int", "Its only element.");
  forward(array, "__index__", "_numpy", "index", ") -> int", "The element of an integer array with no axes.");
  forward(array, "__float__", "_numpy", "real_number", ") -> float", "Its only element.");
  forward(array, "__complex__", "_numpy", "complex_number", ") -> complex", "Its only element.");
  forward(array, "__iter__", "_numpy", "rows", ") -> collections.abc.Iterator[Array]", "Along the first axis.");
  forward(array, "__contains__", "_numpy", "contains", ", value: typing.Any, /) -> bool",
          "Whether an element equals it.");
  forward(array, "__repr__", "_numpy", "describe", ") -> str", "As NumPy's, with the device.");
  forward(array, "__format__", "_numpy", "formatted", ", spec: str, /) -> str", "As NumPy's.");
  forward(array, "__str__", "_numpy", "formatted", ") -> str", "As NumPy's.");
  forward(array, "__array__", "_numpy", "to_numpy",
          ", dtype: typing.Any = None, copy: bool | None = None) -> kernsmith._hints.NDArray",
          "A copy on the host; on cpu with copy=False, the same memory.");
  forward(array, "__array_ufunc__", "_numpy", "ufunc",
          ", ufunc: typing.Any, method: str, /, *inputs: typing.Any, **kwargs: typing.Any) -> typing.Any",
          "NumPy's functions that kernsmith has run on the device, and the others on a copy.");
  forward(array, "__reduce__", "_numpy", "reduce", ") -> typing.Any", "Pickles its elements and its device's id.");
  forward(array, "__dlpack__", "_interop", "to_dlpack",
          ", *, stream: typing.Any = None, max_version: tuple[int, int] | None = None, "
          "dl_device: tuple[int, int] | None = None, copy: bool | None = None) -> typing.Any",
          "Shares it with another library, whose `stream` is made to wait for it.");
  forward(array, "__dlpack_device__", "_interop", "dlpack_device", ") -> tuple[int, int]",
          "DLPack's name for its device.");
  array.def_prop_ro(
      "__cuda_array_interface__",
      [](nb::handle self) { return Anything(from_package("_interop", "cuda_array_interface")(self)); },
      "Version 3, for an array on CUDA.");
}

}  // namespace

void bind_array(nb::module_& module) {
  nb::class_<Array> array(
      module, "Array", nb::is_final(), nb::pooled(), nb::is_weak_referenceable(),
      "An n-dimensional array on a device, with NumPy's rules. Make one with `asarray`, `zeros` and the like.\n\n"
      "Elementwise results are pending until they are needed, and then one kernel computes the whole expression.");
  array_type = array;
  reinterpret_cast<PyTypeObject*>(array.ptr())->tp_new = nullptr;
  bind_properties(module, array);
  bind_methods(array);
  bind_host_side(array);
  bind_indexing(array);
  bind_elementwise(module, array);
  bind_routines(module, array);
  module.def("as_strided", released(restrided), "x"_a, "shape"_a, "strides"_a, "offset"_a = 0, "dtype"_a = nb::none(),
             "A view in any layout, which starts `offset` bytes after `x`. It must lie within `x.base`.");
  module.def(
      "upload",
      [](nb::handle data, DType dtype, const Shape& shape, Where device) {
        const HostMemory host(data, false);
        if (host.size() != byte_size(dtype, shape))
          fail<ArgumentError>("{} bytes do not fill the shape {}", host.size(), format_shape(shape));
        return without_lock([&] { return asarray(host.data(), dtype, shape, device); });
      },
      "data"_a, "dtype"_a, "shape"_a, "device"_a.none());
  module.def(
      "download",
      [](nb::handle to, const Array& from) {
        const HostMemory host(to, true);
        if (host.size() != byte_size(from.dtype(), from.shape()))
          fail<ArgumentError>("{} bytes are not those of the array", host.size());
        without_lock([&] { from.download(host.data()); });
      },
      "to"_a, "source"_a);
}

}  // namespace kernsmith::python
