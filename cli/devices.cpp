#include "base/text.hpp"
#include "commands.hpp"
#include "output.hpp"

namespace kernsmith::cli {
namespace {

Json device_json(const DeviceInfo& device, bool is_default) {
  return {{"id", device.id},
          {"backend", device.id.substr(0, device.id.find(':'))},
          {"name", device.name},
          {"default", is_default},
          {"architecture", device.architecture},
          {"driver", device.driver},
          {"is_gpu", device.is_gpu},
          {"has_float64", device.has_float64},
          {"has_float16", device.has_float16},
          {"memory", device.memory},
          {"max_allocation", device.max_allocation},
          {"max_shared", device.max_shared},
          {"compute_units", device.compute_units},
          {"max_block_threads", device.max_block_threads},
          {"max_block", device.max_block},
          {"max_grid", device.max_grid}};
}

}  // namespace

void devices(bool json) {
  // The list is what a user needs most when the default cannot be opened.
  std::string best;
  try {
    best = Device::best().id();
  } catch (const Error& error) {
    fmt::print(stderr, "kernsmith: there is no default device: {}\n", error.what());
  }
  Json report{{"devices", Json::array()}, {"missing", Json::array()}};
  for (const DeviceInfo& device : kernsmith::devices()) {
    report["devices"].push_back(device_json(device, device.id == best));
    if (json) continue;
    fmt::print("{} {:<9} {} ({}), {}, {} compute units{}\n", device.id == best ? '*' : ' ', device.id, device.name,
               device.architecture, format_bytes(device.memory), device.compute_units,
               device.has_float64 ? "" : ", no float64");
  }
  std::fflush(stdout);
  for (const MissingBackend& backend : Device::missing_backends()) {
    report["missing"].push_back({{"backend", backend.name}, {"reason", backend.reason}});
    if (!json) fmt::print(stderr, "  no {}: {}\n", backend.name, backend.reason);
  }
  if (json) print_json(report);
}

}  // namespace kernsmith::cli
