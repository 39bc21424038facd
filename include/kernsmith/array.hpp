#pragma once

#include <kernsmith/queue.hpp>

namespace kernsmith {

/// A handle to an n-dimensional array on a device. Copying it gives another handle to the same elements.
/// Its own operations go to the device's default queue.
class Array {
 public:
  Array(View view) : view_(std::make_shared<View>(std::move(view))) {}

  const View& view() const { return *view_; }
  operator const View&() const { return view(); }

  Device device() const { return view().device(); }
  DType dtype() const { return view().dtype(); }
  const Shape& shape() const { return view().shape(); }
  int ndim() const { return view().ndim(); }
  std::int64_t size() const { return view().size(); }

  /// These share its elements; see View.
  Array slice(int axis, std::optional<std::int64_t> start, std::optional<std::int64_t> stop,
              std::int64_t step = 1) const {
    return view().slice(axis, start, stop, step);
  }
  Array transpose() const { return view().transpose(); }
  Array reshape(const Shape& shape) const { return view().reshape(shape); }
  Array read_only() const { return view().read_only(); }

  /// Writes the elements of `other`, which has the same type and shape.
  void assign(const Array& other) const;
  /// A new contiguous array with the same elements, on this device or another.
  Array copy() const { return copy(device()); }
  Array copy(const Device& device) const;

  /// The elements in C order. Throws ArgumentError unless T is their type, or a struct whose bytes are the last axis.
  template <class T>
  std::vector<T> to_vector() const {
    static_assert(std::is_trivially_copyable_v<T>);
    if constexpr (std::is_same_v<T, bool>) {
      std::vector<std::uint8_t> bytes(count_of(DType::Bool, 1));
      download(bytes.data());
      return {bytes.begin(), bytes.end()};
    } else {
      std::optional<DType> type;
      if constexpr (Element<T>) type = dtype_of<T>();
      std::vector<T> values(count_of(type, sizeof(T)));
      download(values.data());
      return values;
    }
  }

 private:
  std::size_t count_of(std::optional<DType> type, std::size_t size) const;
  void download(void* to) const;

  std::shared_ptr<const View> view_;
};

/// The content is undefined. These throw OutOfMemoryError, and ArgumentError for a shape that cannot be.
Array empty(const Shape& shape, DType dtype = DType::Float32, const Device& device = Device::best());
Array zeros(const Shape& shape, DType dtype = DType::Float32, const Device& device = Device::best());
Array full(const Shape& shape, const Argument& number, DType dtype, const Device& device = Device::best());
Array empty_like(const Array& array);
Array zeros_like(const Array& array);

/// A copy of host memory that holds elements in C order.
Array asarray(const void* data, DType dtype, const Shape& shape, const Device& device = Device::best());

/// A 1-D copy of `values`. Structs become uint8, with a second axis for their bytes.
template <class T>
Array asarray(const std::vector<T>& values, const Device& device = Device::best()) {
  static_assert(std::is_trivially_copyable_v<T>);
  const auto count = static_cast<std::int64_t>(values.size());
  if constexpr (std::is_same_v<T, bool>) {
    return asarray(std::vector<std::uint8_t>(values.begin(), values.end()).data(), DType::Bool, {count}, device);
  } else if constexpr (Element<T>) {
    return asarray(values.data(), dtype_of<T>(), {count}, device);
  } else {
    return asarray(values.data(), DType::UInt8, {count, sizeof(T)}, device);
  }
}

}  // namespace kernsmith
