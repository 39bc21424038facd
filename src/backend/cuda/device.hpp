#pragma once

#include "backend/backend.hpp"

namespace kernsmith::backend::cuda {

std::vector<DeviceInfo> list();
std::unique_ptr<Device> open(const DeviceInfo& info, int index);
std::unique_ptr<Compiler> cross_compiler(const std::string& architecture);

}  // namespace kernsmith::backend::cuda
