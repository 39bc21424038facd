#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace kernsmith {

/// Uninitialized room for `size` plain values, on the stack when they are few. For the path of a launch.
template <class T>
class SmallBuffer {
 public:
  explicit SmallBuffer(std::size_t size)
      : size_(size),
        heap_(size > inline_size ? std::make_unique<T[]>(size) : nullptr),
        data_(heap_ ? heap_.get() : reinterpret_cast<T*>(inline_)) {}
  SmallBuffer(const SmallBuffer&) = delete;
  SmallBuffer& operator=(const SmallBuffer&) = delete;

  T* data() { return data_; }
  T& operator[](std::size_t index) { return data()[index]; }
  std::span<T> span() { return {data(), size_}; }

 private:
  static constexpr std::size_t inline_size = 24;

  std::size_t size_;
  std::unique_ptr<T[]> heap_;
  T* data_;
  alignas(T) std::byte inline_[inline_size * sizeof(T)];
};

}  // namespace kernsmith
