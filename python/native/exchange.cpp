#include "calls.hpp"

// Memory that crosses to and from other libraries. The structs are those of DLPack 1, and _interop.py negotiates.
namespace kernsmith::python {
namespace {

struct Tensor {
  void* data;
  std::int32_t device_type;
  std::int32_t device_id;
  std::int32_t ndim;
  std::uint8_t code;
  std::uint8_t bits;
  std::uint16_t lanes;
  std::int64_t* shape;
  std::int64_t* strides;
  std::uint64_t byte_offset;
};

struct Unversioned {
  static constexpr const char* name = "dltensor";
  static constexpr const char* used = "used_dltensor";

  Tensor tensor;
  void* context;
  void (*deleter)(Unversioned*);
};

struct Versioned {
  static constexpr const char* name = "dltensor_versioned";
  static constexpr const char* used = "used_dltensor_versioned";
  static constexpr std::uint64_t read_only = 1;
  static constexpr std::uint64_t copied = 2;

  std::uint32_t major;
  std::uint32_t minor;
  void* context;
  void (*deleter)(Versioned*);
  std::uint64_t flags;
  Tensor tensor;
};

std::uint8_t code_of(DType type) {
  return type == DType::Bool ? 6 : is_complex(type) ? 5 : is_floating(type) ? 2 : is_unsigned_integer(type) ? 1 : 0;
}

DType element_type(const Tensor& tensor) {
  for (int i = 0; i <= static_cast<int>(DType::Complex128) && tensor.lanes == 1; ++i) {
    const auto type = static_cast<DType>(i);
    if (code_of(type) == tensor.code && 8 * size_of(type) == tensor.bits) return type;
  }
  fail<ArgumentError>("an array cannot hold DLPack's type {} of {} bits{}", tensor.code, tensor.bits,
                      tensor.code == 4 ? ", bfloat16" : "");
}

// What a consumer holds.
struct Loan {
  View view;
  Shape shape;
  Shape strides;
  /// It works on a stream that no queue is in order with, and that may be gone by the time that it lets go.
  bool needs_wait;

  ~Loan() {
    try {
      if (needs_wait && nb::is_alive()) view.device().synchronize_all();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next call on the device reports the fault.
    }
  }
};

template <class Managed>
nb::object lend(const Array& array, const Shape& device, bool needs_wait, [[maybe_unused]] bool is_copy) {
  const std::uint64_t address = without_lock([&] { return array.view().address(); });
  const View& view = array.view();
  auto* loan = new Loan{view, view.shape(), view.strides(), needs_wait};
  for (std::int64_t& stride : loan->strides) stride /= static_cast<std::int64_t>(size_of(view.dtype()));
  auto* managed = new Managed{};
  managed->tensor = {reinterpret_cast<void*>(address),
                     static_cast<std::int32_t>(device.at(0)),
                     static_cast<std::int32_t>(device.at(1)),
                     view.ndim(),
                     code_of(view.dtype()),
                     static_cast<std::uint8_t>(8 * size_of(view.dtype())),
                     1,
                     loan->shape.data(),
                     loan->strides.data(),
                     0};
  managed->context = loan;
  managed->deleter = [](Managed* self) {
    delete static_cast<Loan*>(self->context);
    delete self;
  };
  if constexpr (std::is_same_v<Managed, Versioned>) {
    managed->major = 1;
    managed->flags = (view.is_read_only() ? Versioned::read_only : 0) | (is_copy ? Versioned::copied : 0);
  }
  return nb::steal(PyCapsule_New(managed, Managed::name, [](PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, Managed::name) == 0) return;
    auto* unused = static_cast<Managed*>(PyCapsule_GetPointer(capsule, Managed::name));
    unused->deleter(unused);
  }));
}

Shape packed_strides(const Shape& shape, DType dtype) {
  byte_size(dtype, shape);
  Shape strides(shape.size(), static_cast<std::int64_t>(size_of(dtype)));
  for (std::size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

template <class Managed>
Array borrow(nb::handle capsule, const Device& device) {
  auto* managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), Managed::name));
  bool read_only = false;
  if constexpr (std::is_same_v<Managed, Versioned>) {
    if (managed->major != 1) fail<UnsupportedError>("DLPack {} is not supported; 1 is", managed->major);
    read_only = (managed->flags & Versioned::read_only) != 0;
  }
  PyCapsule_SetName(capsule.ptr(), Managed::used);
  // Producers' deleters take the interpreter's lock, which is gone once it has ended.
  const std::shared_ptr<void> owner(managed, [](Managed* self) {
    if (self->deleter != nullptr && nb::is_alive()) self->deleter(self);
  });
  const Tensor& tensor = managed->tensor;
  const DType dtype = element_type(tensor);
  const Shape shape(tensor.shape, tensor.shape + tensor.ndim);
  Shape strides = packed_strides(shape, dtype);
  for (int axis = 0; axis < tensor.ndim && tensor.strides != nullptr; ++axis)
    strides[axis] = tensor.strides[axis] * static_cast<std::int64_t>(size_of(dtype));
  return without_lock([&] {
    const View view = View::at(reinterpret_cast<std::uint64_t>(tensor.data) + tensor.byte_offset, dtype, shape, strides,
                               device, owner);
    return Array(read_only ? view.read_only() : view);
  });
}

Array from_address(std::uint64_t address, const Shape& shape, DType dtype, const std::optional<Shape>& strides,
                   Where device, const Anything& owner) {
  const std::shared_ptr<void> kept = owner.is_none() ? nullptr : keep(owner);
  return without_lock([&] {
    return Array(View::at(address, dtype, shape, strides ? *strides : packed_strides(shape, dtype), device, kept));
  });
}

}  // namespace

void bind_exchange(nb::module_& module) {
  module.def(
      "lend",
      [](const Array& array, const Shape& device, bool versioned, bool needs_wait, bool is_copy) {
        return (versioned ? lend<Versioned> : lend<Unversioned>)(array, device, needs_wait, is_copy);
      },
      "array"_a, "device"_a, "versioned"_a, "needs_wait"_a, "is_copy"_a);
  module.def(
      "borrow",
      [](nb::handle capsule, const Device& device) {
        if (PyCapsule_IsValid(capsule.ptr(), Versioned::name) != 0) return borrow<Versioned>(capsule, device);
        if (PyCapsule_IsValid(capsule.ptr(), Unversioned::name) != 0) return borrow<Unversioned>(capsule, device);
        fail<ArgumentError>("__dlpack__ gave no fresh DLPack capsule");
      },
      "capsule"_a, "device"_a);
  module.def("from_address", from_address, "address"_a, "shape"_a, "dtype"_a, "strides"_a = nb::none(), nb::kw_only(),
             "device"_a = nb::none(), "owner"_a = nb::none(),
             "An array over memory that is known by its address, on CUDA or cpu. It keeps `owner` alive.");
}

}  // namespace kernsmith::python
