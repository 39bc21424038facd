#pragma once

#include <kernsmith/index.hpp>
#include <kernsmith/internals.hpp>
#include <kernsmith/queue.hpp>
#include <kernsmith/scalar.hpp>
#include <variant>

namespace kernsmith {

class Index;
class Operand;

namespace detail {
class Cell;
}

/// A handle to an n-dimensional array on a device, with NumPy 2's rules. Copying it gives another handle to the same
/// elements. Its operations go to the device's default queue, and throw ArgumentError for what NumPy would refuse.
///
/// The result of an elementwise operation is pending until its elements are needed, and then one kernel computes the
/// whole expression. It has the values that it would have had at once, whatever is written in between.
class Array {
 public:
  Array(View view);
  Array(const Scalar& scalar) : Array(scalar.view()) {}

  Array(const Array&) = default;
  Array(Array&&) = default;
  /// Rebinds the handle. So that `x[i] = y` cannot be taken for a write, it does not compile: use `set`.
  Array& operator=(const Array& other) &;
  Array& operator=(Array&& other) & noexcept;

  /// Where its elements are. A pending array is evaluated first, into C order.
  const View& view() const;
  operator const View&() const { return view(); }
  const Array& evaluate() const { return view(), *this; }
  bool is_pending() const;

  Device device() const;
  DType dtype() const;
  const Shape& shape() const;
  int ndim() const { return static_cast<int>(shape().size()); }
  std::int64_t size() const;

  /// These share its elements.
  Array slice(int axis, std::optional<std::int64_t> start, std::optional<std::int64_t> stop,
              std::int64_t step = 1) const {
    return view().slice(axis, start, stop, step);
  }
  /// By default with the axes in reverse order.
  Array transpose(const Axes& order = {}) const;
  Array read_only() const { return view().read_only(); }
  /// Shares its elements where their layout allows that, and otherwise copies them. One extent may be -1.
  Array reshape(const Shape& shape) const;

  /// NumPy's indexing, as in `x[{Slice{1, -1}, 0}]` or `x[x > 0]`. The result shares the elements unless an index is
  /// an array; then the call waits for the device, to check or to count it.
  Array operator[](const Index& index) const;
  Array operator[](const std::vector<Index>& indices) const;
  Array operator[](std::initializer_list<Index> indices) const;
  /// NumPy's `x[indices] = value`. Where an index is repeated, the last value stays.
  void set(const std::vector<Index>& indices, Operand value) const;
  void set(std::initializer_list<Index> indices, Operand value) const;
  void set(const Index& index, Operand value) const;

  /// Writes `value`, broadcast and converted, to its elements. The two may overlap, or be on different devices.
  /// A complex value for a real array is refused.
  void assign(Operand value) const&;
  /// Also throws if the write would be lost, as in `x[positions].assign(y)`: use `set` for that.
  void assign(Operand value) const&&;
  /// A new contiguous array with the same elements, on this device or another.
  Array copy() const { return copy(device()); }
  Array copy(const Device& device) const;
  /// A new array of another type. A complex number loses its imaginary part.
  Array astype(DType dtype) const;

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

  /// The same into host memory with room for them.
  void download(void* to) const;

  /// Its only element. Throws ArgumentError if it has more or none, or if T would lose more than by rounding.
  template <Element T>
  T item() const {
    T value{};
    read_item(dtype_of<T>(), &value);
    return value;
  }

 private:
  friend struct detail::Internals;
  explicit Array(std::shared_ptr<detail::Cell> cell) : cell_(std::move(cell)) {}
  const std::shared_ptr<detail::Cell>& state() const { return cell_; }

  std::size_t count_of(std::optional<DType> type, std::size_t size) const;
  void read_item(DType type, void* to) const;

  std::shared_ptr<detail::Cell> cell_;
};

/// An array, or a number that takes the type of the array beside it, as a Python number does in NumPy 2.
class Operand {
 public:
  Operand(Array array) : value_(std::move(array)) {}
  Operand(View view) : value_(Array(std::move(view))) {}
  Operand(const Scalar& scalar) : Operand(scalar.view()) {}
  template <Element T>
  Operand(T number) : value_(Argument(number)) {}

  /// From a number whose type is known only at run time.
  static Operand of(const Argument& number) {
    Operand operand(0);
    operand.value_ = number;
    return operand;
  }

  /// One of these is null.
  Array* array() { return std::get_if<Array>(&value_); }
  const Array* array() const { return std::get_if<Array>(&value_); }
  const Argument* number() const { return std::get_if<Argument>(&value_); }

 private:
  std::variant<Array, Argument> value_;
};

/// What stands between two commas of an index: a position, a slice, `newaxis`, `ellipsis`, or an array of positions
/// or of bools.
class Index {
 public:
  using Data = std::variant<std::int64_t, Slice, NewAxis, Ellipsis, Array>;

  template <std::integral T>
    requires(!std::is_same_v<T, bool>)
  Index(T position) : data_(std::is_unsigned_v<T> && std::int64_t(position) < 0 ? INT64_MAX : std::int64_t(position)) {}
  Index(Slice slice) : data_(slice) {}
  Index(NewAxis axis) : data_(axis) {}
  Index(Ellipsis rest) : data_(rest) {}
  Index(Array array) : data_(std::move(array)) {}

  const Data& data() const { return data_; }

 private:
  Data data_;
};

/// The content is undefined. These throw OutOfMemoryError, and ArgumentError for a shape that cannot be.
Array empty(const Shape& shape, DType dtype = DType::Float64, const Device& device = Device::best());
Array zeros(const Shape& shape, DType dtype = DType::Float64, const Device& device = Device::best());
Array ones(const Shape& shape, DType dtype = DType::Float64, const Device& device = Device::best());
/// By default bool, int64, float64 or complex128, by the kind of the number; a uint64 stays that.
Array full(const Shape& shape, const Argument& number, std::optional<DType> dtype = {},
           const Device& device = Device::best());
Array empty_like(const Array& array);
Array zeros_like(const Array& array);
Array ones_like(const Array& array);

/// The whole numbers from 0 or `start` up to `stop`. These and `linspace` and `eye` are pending, and so take no memory
/// inside an expression.
Array arange(std::int64_t stop, DType dtype = DType::Int64, const Device& device = Device::best());
Array arange(std::int64_t start, std::int64_t stop, std::int64_t step = 1, DType dtype = DType::Int64,
             const Device& device = Device::best());

namespace detail {
Array real_range(double start, double stop, double step, DType dtype, const Device& device);
}

/// The same where any of the numbers is floating.
template <class Start, class Stop, class Step = int>
  requires(std::is_arithmetic_v<Start> && std::is_arithmetic_v<Stop> && std::is_arithmetic_v<Step> &&
           std::is_floating_point_v<std::common_type_t<Start, Stop, Step>>)
Array arange(Start start, Stop stop, Step step = 1, DType dtype = DType::Float64,
             const Device& device = Device::best()) {
  return detail::real_range(static_cast<double>(start), static_cast<double>(stop), static_cast<double>(step), dtype,
                            device);
}
template <std::floating_point Stop>
Array arange(Stop stop, DType dtype = DType::Float64, const Device& device = Device::best()) {
  return arange(0, stop, 1, dtype, device);
}

/// `count` evenly spaced numbers, with both ends.
Array linspace(double start, double stop, std::int64_t count, DType dtype = DType::Float64,
               const Device& device = Device::best());
Array eye(std::int64_t size, DType dtype = DType::Float64, const Device& device = Device::best());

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
template <Element T>
Array asarray(std::initializer_list<T> values, const Device& device = Device::best()) {
  return asarray(std::vector(values), device);
}

}  // namespace kernsmith
