#pragma once

#include <kernsmith/device.hpp>

#include "backend/backend.hpp"

namespace kernsmith::detail {

/// The device with this id, which is opened at the first call. Throws DeviceError and ForkError.
DeviceState& open_device(std::string_view id);

/// What one back end offers, with ids, or else why it offers nothing.
struct Offer {
  std::vector<DeviceInfo> devices;
  std::string reason;
  bool inherited = false;  ///< A parent process had its driver open.
  bool had_gpu = false;    ///< It offers a GPU, or did to that parent.
};

/// Asks the driver at the first call.
const Offer& offer_of(const backend::Backend& backend);

}  // namespace kernsmith::detail
