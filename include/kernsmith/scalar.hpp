#pragma once

#include <kernsmith/argument.hpp>
#include <kernsmith/internals.hpp>

namespace kernsmith {

/// A handle to a number that can change after a plan has recorded its use, with no rebuild. A kernel takes it by value,
/// and in an array expression it is an array with no axes. Safe from several threads.
class Scalar {
 public:
  template <Element T>
  explicit Scalar(T value, const Device& device = Device::best()) : Scalar(value, dtype_of<T>(), device) {}
  /// Throws ArgumentError if the number does not fit the type.
  Scalar(const Argument& number, DType dtype, const Device& device = Device::best());

  /// Work that was queued before keeps the old value. Throws ArgumentError if the number does not fit the type, or
  /// while a plan is recorded.
  void set(const Argument& number) const;
  DType dtype() const;
  /// Throws ArgumentError if T would lose more than by rounding.
  template <Element T>
  T value() const {
    T number{};
    read(dtype_of<T>(), &number);
    return number;
  }
  /// Its copy on the device, which is read-only.
  const View& view() const;

 private:
  friend struct detail::Internals;
  const detail::ScalarState& state() const { return *state_; }

  void read(DType type, void* to) const;

  std::shared_ptr<detail::ScalarState> state_;
};

}  // namespace kernsmith
