#pragma once

#include <string>

#include "base/errors.hpp"

namespace kernsmith {

/// A shared library that is opened at run time, and never closed.
class Library {
 public:
  /// Throws DeviceError with the loader's reason.
  explicit Library(std::string name);

  /// Sets `function` to the entry point `symbol`. Throws DeviceError if it is missing.
  template <class F>
  void bind(F*& function, const char* symbol) const {
    function = reinterpret_cast<F*>(find(symbol));
  }

 private:
  void* find(const char* symbol) const;

  std::string name_;
  void* handle_;
};

}  // namespace kernsmith
