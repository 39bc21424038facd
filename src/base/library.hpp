#pragma once

#include <string>
#include <vector>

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

/// The entry points that `bind(library, api)` finds in the first of `names` that has them all; null if none does.
template <class Api, class Bind>
const Api* open_optional(const std::vector<std::string>& names, Bind bind) {
  for (const std::string& name : names) {
    try {
      Api api{};
      bind(Library(name), api);
      return new Api(api);
    } catch (const DeviceError&) {
      continue;
    }
  }
  return nullptr;
}

}  // namespace kernsmith
