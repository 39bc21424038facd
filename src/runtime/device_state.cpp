#include "runtime/device_state.hpp"

#include "base/errors.hpp"

namespace kernsmith::detail {

DeviceState::DeviceState(DeviceInfo device_info, std::unique_ptr<backend::Device> device_driver)
    : info(std::move(device_info)),
      driver(std::move(device_driver)),
      pool(*this),
      default_lane(timeline.acquire(*this, *driver)) {}

void DeviceState::submit(Lane& lane, const Command& command) {
  check_process();
  deferred.before(command);
  try {
    timeline.before(lane, command);
    execute(*lane.stream, command);
  } catch (const KernelFaultError& error) {
    if (!driver->is_synchronous) throw_fault(error);
    fail<KernelFaultError>("the kernel '{}' faulted on {}: {}", command.label, info.id, error.what());
  }
  timeline.after(lane, command);
}

void DeviceState::execute(backend::Stream& stream, const Command& command) {
  const auto stages = [&](const auto& transfer) {
    return !transfer.pinned && !info.shares_host_memory && transfer.bytes >= Staging::worthwhile;
  };
  if (const auto* launch = std::get_if<Command::Launch>(&command.action)) {
    stream.launch(*launch->function, launch->shape, launch->arguments);
  } else if (const auto* copy = std::get_if<Command::Copy>(&command.action)) {
    stream.copy(copy->to, copy->from, copy->bytes);
  } else if (const auto* fill = std::get_if<Command::Fill>(&command.action)) {
    stream.fill(fill->to, fill->bytes, fill->pattern);
  } else if (const auto* upload = std::get_if<Command::Upload>(&command.action)) {
    if (stages(*upload) && staging_.upload(*driver, stream, *upload)) return;
    stream.upload(upload->to, upload->from, upload->bytes, upload->pinned);
  } else if (const auto* download = std::get_if<Command::Download>(&command.action)) {
    if (stages(*download) && staging_.download(*driver, stream, *download)) return;
    stream.download(download->to, download->from, download->bytes, download->pinned);
  } else if (const auto* texels = std::get_if<Command::CopyTexels>(&command.action)) {
    stream.copy_texels(*texels->texture, texels->texels, texels->into_texture);
  } else if (const auto* gemm = std::get_if<const backend::Gemm*>(&command.action)) {
    stream.gemm(**gemm);
  } else if (const auto* fft = std::get_if<const backend::Fft*>(&command.action)) {
    stream.fft(**fft);
  }
}

void DeviceState::synchronize(Lane& lane) {
  explaining_faults([&] { timeline.synchronize(lane); });
}

void DeviceState::synchronize() {
  explaining_faults([&] { timeline.synchronize(); });
}

void DeviceState::throw_inherited() const {
  fail<ForkError>(
      "{} was opened before this process was forked, and what was made on it belongs to the parent; "
      "open the device after the fork, or start workers by spawning",
      info.id);
}

void DeviceState::throw_fault(const KernelFaultError& error) {
  fail<KernelFaultError>("a kernel faulted on {} (the last one launched was '{}'): {}", info.id, timeline.last_kernel(),
                         error.what());
}

}  // namespace kernsmith::detail
