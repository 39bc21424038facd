#include "array/launcher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <mutex>
#include <unordered_map>

#include "base/embedded.hpp"
#include "base/kernel_forms.hpp"
#include "base/text.hpp"
#include "runtime/command.hpp"
#include "runtime/observers.hpp"

namespace kernsmith::detail {

bool uses_gpu_forms(const Device& device) {
  static const bool is_forced = gpu_forms_are_forced();
  return device.info().is_gpu || is_forced;
}

std::string kernel_file(std::string_view name) {
  return fmt::format("#line 1 \"<kernsmith>/{}\"\n{}", name, embedded_file(fmt::format("array/kernels/{}", name)));
}

std::string kernel_file(std::string_view name, const Device& device) {
  return kernel_file(fmt::format("{}/{}", uses_gpu_forms(device) ? "gpu" : "cpu", name));
}

std::string define(std::initializer_list<std::pair<std::string_view, std::int64_t>> macros) {
  std::string text;
  for (const auto& [name, value] : macros) text += fmt::format("#define {} {}\n", name, value);
  return text;
}

Program builtin_program(const std::string& key, const std::function<std::string()>& write, bool contracts) {
  struct Known {
    std::mutex mutex;
    std::unordered_map<std::string, Program> programs;
  };
  static auto* const known = new Known;
  std::unique_lock lock(known->mutex);
  if (const auto found = known->programs.find(key); found != known->programs.end()) return found->second;
  lock.unlock();
  Program program(
      write(),
      {.options = {contracts ? "--fmad=true" : "--fmad=false"}, .language = Language::Cuda, .name = "<kernsmith>"});
  lock.lock();
  return known->programs.emplace(key, std::move(program)).first->second;
}

Launcher& Launcher::describe(std::string label, std::string detail, double flops) {
  label_ = std::move(label);
  detail_ = std::move(detail);
  flops_ = flops;
  return *this;
}

void Launcher::run(std::string_view kernel, const Grid& grid, std::initializer_list<Argument> arguments) const {
  if (grid.blocks == 0) return;
  const Kernel compiled = program_.kernel(kernel, device_);
  std::vector<Argument> all;
  all.reserve(1 + arguments.size() + tail_.size());
  all.emplace_back(0);
  all.insert(all.end(), arguments.begin(), arguments.end());
  all.insert(all.end(), tail_.begin(), tail_.end());
  const DeviceInfo& info = device_.info();
  const std::int64_t units = info.compute_units;
  const std::int64_t most =
      std::clamp<std::int64_t>((units << 25) / std::max<std::int64_t>(grid.work, 1), 16 * units, 1 << 22);
  const int threads = grid.threads != 0 ? grid.threads : uses_gpu_forms(device_) ? gpu_block : 1;
  std::string label;
  Work work = grid.declared;
  if (is_observed()) {
    label = (label_.empty() ? std::string(kernel.substr(kernel.starts_with("ks_") ? 3 : 0)) : label_) + detail_;
    if (work.bytes == 0) work = {bytes_of(all), work.flops != 0 ? work.flops : flops_};
  }
  for (std::int64_t first = 0; first < grid.blocks; first += most) {
    all[0] = first;
    const std::int64_t blocks = std::min(most, grid.blocks - first);
    const double part = static_cast<double>(blocks) / static_cast<double>(grid.blocks);
    const Geometry geometry{.grid = blocks,
                            .block = threads,
                            .shared = grid.shared,
                            .label = label,
                            .work = {part * work.bytes, part * work.flops}};
    checked_ ? compiled.launch(geometry, all) : compiled.launch_unchecked(device_.queue(), geometry, all);
  }
}

View scratch(std::int64_t bytes, const Device& device) { return {Buffer(bytes, device), DType::UInt8, {bytes}}; }

// Granlund and Montgomery's method, for dividends below 2^63.
Divisor::Divisor(std::int64_t divisor) : shift(std::bit_width(static_cast<std::uint64_t>(divisor - 1))) {
  __extension__ using Wide = unsigned __int128;
  magic = static_cast<std::uint64_t>((Wide{1} << (63 + shift)) / divisor) + 1;
}

}  // namespace kernsmith::detail
