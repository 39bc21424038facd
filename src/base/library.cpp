#include "base/library.hpp"

#include <dlfcn.h>

namespace kernsmith {

Library::Library(std::string name) : name_(std::move(name)), handle_(dlopen(name_.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) throw DeviceError(dlerror());
}

void* Library::find(const char* symbol) const {
  void* address = dlsym(handle_, symbol);
  if (address == nullptr) fail<DeviceError>("{} is too old: it lacks {}", name_, symbol);
  return address;
}

}  // namespace kernsmith
