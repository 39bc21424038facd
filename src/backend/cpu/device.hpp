#pragma once

#include "backend/backend.hpp"

namespace kernsmith::backend::cpu {

std::vector<DeviceInfo> list();
std::unique_ptr<Device> open(const DeviceInfo& info, int index);

}  // namespace kernsmith::backend::cpu
