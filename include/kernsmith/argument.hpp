#pragma once

#include <array>
#include <cstring>
#include <kernsmith/internals.hpp>
#include <kernsmith/view.hpp>
#include <type_traits>

namespace kernsmith {

class Scalar;
class Texture;

namespace detail {
struct ScalarState;
}

/// For an OpenCL `__local` pointer: how many of its elements each block gets.
struct Local {
  std::size_t count = 0;
};

/// One argument of a launch. It holds a number itself; anything else must outlive it.
class Argument {
 public:
  enum class Kind : std::uint8_t { Number, Numbers, Bytes, View, Local, Null, Texture };

  /// A number is converted to the parameter's type if it fits. A floating one never becomes an integer.
  template <Element T>
  Argument(T number) : kind_(Kind::Number), dtype_(dtype_of<T>()), count_(1) {
    std::memcpy(number_, &number, sizeof number);
  }
  template <class T>
    requires std::is_enum_v<T>
  Argument(T value) : Argument(static_cast<std::underlying_type_t<T>>(value)) {}

  /// Its present value. A plan that records the launch follows its changes.
  Argument(const Scalar& scalar);

  /// The lanes of a vector such as float3.
  template <Element T, std::size_t N>
  Argument(const std::array<T, N>& lanes) : Argument(numbers(dtype_of<T>(), lanes.data(), N)) {}

  /// A struct, passed as its bytes.
  template <class T>
    requires(std::is_class_v<T> && std::is_trivially_copyable_v<T> && !Element<T>)
  Argument(const T& value) : Argument(bytes(&value, sizeof value)) {}

  Argument(const View& view) : kind_(Kind::View), data_(&view) {}
  template <class T>
    requires std::is_same_v<decltype(std::declval<const T&>().view()), const View&>
  Argument(const T& array) : Argument(array.view()) {}

  Argument(const Texture& texture) : kind_(Kind::Texture), data_(&texture) {}
  Argument(Local local) : kind_(Kind::Local), count_(local.count) {}
  Argument(std::nullptr_t) : kind_(Kind::Null) {}

  /// A kernel cannot reach the host's memory: copy it into an array.
  template <class T>
  Argument(T*) = delete;

  static Argument numbers(DType dtype, const void* data, std::size_t count) {
    return {Kind::Numbers, dtype, data, count};
  }
  static Argument bytes(const void* data, std::size_t size) { return {Kind::Bytes, DType::UInt8, data, size}; }

  Kind kind() const { return kind_; }
  DType dtype() const { return dtype_; }
  /// Of numbers, bytes or local elements.
  std::size_t count() const { return count_; }
  const void* data() const { return kind_ == Kind::Number ? number_ : data_; }
  const View& as_view() const { return *static_cast<const View*>(data_); }
  const Texture& as_texture() const { return *static_cast<const Texture*>(data_); }

 private:
  friend struct detail::Internals;
  /// Null unless the number is a Scalar's.
  const detail::ScalarState* state() const {
    return kind_ == Kind::Number ? static_cast<const detail::ScalarState*>(data_) : nullptr;
  }

  Argument(Kind kind, DType dtype, const void* data, std::size_t count)
      : kind_(kind), dtype_(dtype), count_(count), data_(data) {}

  Kind kind_;
  DType dtype_ = DType::UInt8;
  std::size_t count_ = 0;
  const void* data_ = nullptr;
  alignas(8) std::byte number_[16] = {};
};

}  // namespace kernsmith
