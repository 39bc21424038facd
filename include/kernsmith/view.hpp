#pragma once

#include <kernsmith/buffer.hpp>
#include <kernsmith/dtype.hpp>

namespace kernsmith {

/// Elements of a buffer, with a type and a shape. Views of one buffer share its memory.
class View {
 public:
  /// At most this many axes.
  static constexpr int max_rank = 32;

  /// In C order from the start of the buffer. Throws ArgumentError if that does not lie within it.
  View(Buffer buffer, DType dtype, const Shape& shape);
  /// `offset` and `strides` are in bytes, and multiples of the element's size. Strides may be zero or negative.
  View(Buffer buffer, DType dtype, Shape shape, Shape strides, std::int64_t offset);

  /// Over memory that is known by its address, such as another library's. `owner` is kept until the last view is gone
  /// and the work on it is done. Memory within a buffer whose `address` was taken is that buffer again.
  /// Throws ArgumentError if the device does not have that memory, and UnsupportedError on one without addresses.
  static View at(std::uint64_t address, DType dtype, Shape shape, Shape strides, const Device& device,
                 std::shared_ptr<void> owner = {});

  const Buffer& buffer() const { return buffer_; }
  Device device() const { return buffer_.device(); }
  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  const Shape& strides() const { return strides_; }
  std::int64_t offset() const { return offset_; }
  int ndim() const { return static_cast<int>(shape_.size()); }
  /// The number of elements.
  std::int64_t size() const { return size_; }
  std::int64_t nbytes() const { return size_ * static_cast<std::int64_t>(size_of(dtype_)); }
  /// Whether the elements lie in C order without gaps, as a kernel's pointer needs them.
  bool is_contiguous() const { return contiguous_; }
  bool is_read_only() const { return read_only_; }
  /// Whether the first element's address is a multiple of `bytes`, a power of two up to 128, as vector loads need it.
  bool is_aligned(std::size_t bytes) const;

  /// The elements from `start` up to `stop` along `axis`, by Python's rules for slices and negative numbers.
  View slice(int axis, std::optional<std::int64_t> start, std::optional<std::int64_t> stop,
             std::int64_t step = 1) const;
  /// With the axes in reverse order.
  View transpose() const;
  /// Throws ArgumentError unless it is contiguous and the sizes agree.
  View reshape(const Shape& shape) const;
  /// A view that copies refuse to write, and that kernels take only through a const pointer.
  View read_only() const;

  /// The device address of the first element, to store in a struct. Keep the view alive while the address is in use.
  /// Throws UnsupportedError on a device without addresses.
  std::uint64_t address() const;

 private:
  View with(Shape shape, Shape strides, std::int64_t offset) const;

  Buffer buffer_;
  Shape shape_;
  Shape strides_;
  std::int64_t offset_;
  std::int64_t size_ = 0;
  DType dtype_;
  bool contiguous_ = true;
  bool read_only_ = false;
};

/// The bytes of an array of this type and shape. Throws ArgumentError for a negative extent or an overflow.
std::size_t byte_size(DType dtype, const Shape& shape);

}  // namespace kernsmith
