#pragma once

#include <kernsmith/array.hpp>

#include "io/host_array.hpp"

namespace kernsmith::io {

HostArray to_host(const Array& array);
Array to_device(const HostArray& array, const Device& device);

}  // namespace kernsmith::io
