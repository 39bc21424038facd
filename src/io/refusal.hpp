#pragma once

#include <new>
#include <stdexcept>

#include "base/errors.hpp"

namespace kernsmith::io {

/// Why a format cannot take a file or an array. It never reaches a user without the operation and the path.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Calls `work`, and turns a Refusal into a FileError.
template <class Work>
auto naming_the_file(std::string_view operation, const std::string& path, Work work) {
  try {
    return work();
  } catch (const Refusal& refusal) {
    fail<FileError>("cannot {} '{}': {}", operation, path, refusal.what());
  } catch (const std::bad_alloc&) {
    fail<FileError>("cannot {} '{}': the array does not fit in host memory", operation, path);
  }
}

}  // namespace kernsmith::io
