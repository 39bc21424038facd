#pragma once

#include <stdexcept>

#include "base/errors.hpp"

namespace kernsmith::io {

/// Why a format cannot take a file or an array. It never leaves formats.cpp, which adds the operation and the path.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace kernsmith::io
