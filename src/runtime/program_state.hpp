#pragma once

#include <atomic>

#include "runtime/kernel_state.hpp"

namespace kernsmith::detail {

/// What is behind a Program.
class ProgramState {
 public:
  ProgramState(std::string text, ProgramOptions program_options, std::unique_ptr<source::SourceFiles> source_files);

  /// Passes the translation's warnings on, the first time.
  source::Translation translate(const backend::Compiler& compiler, std::string_view instance,
                                bool mixes_samplers = false);

  /// The module of the kernels that are not templates, or of one instance. Built at the first call.
  /// One that `mixes_samplers` is a second build, so that a software sampler costs hardware textures nothing.
  std::shared_ptr<LoadedModule> module(DeviceState& device, std::string_view instance, bool mixes_samplers = false);
  std::shared_ptr<KernelState> kernel(DeviceState& device, std::string_view name, bool mixes_samplers = false);

  void bind(DeviceState& device, const std::string& reference, const Texture& texture);
  std::optional<Texture> bound_texture(DeviceState& device, const std::string& reference);
  /// A plan has it while it samples through references, which then keep their textures.
  std::shared_ptr<void> hold_references(DeviceState& device);

  const source::SourceFile file;
  const ProgramOptions options;
  const std::unique_ptr<source::SourceFiles> files;
  const source::Input input;

 private:
  struct OnDevice {
    std::recursive_mutex mutex;  ///< Held while it compiles, so that other devices can too.
    /// Without and with mixed samplers.
    std::array<std::map<std::string, std::shared_ptr<LoadedModule>, std::less<>>, 2> modules;
    std::array<std::map<std::string, std::shared_ptr<KernelState>, std::less<>>, 2> kernels;
    std::map<std::string, Texture> textures;
    std::shared_ptr<void> holders = std::make_shared<char>();
  };

  struct Shortcut {
    const DeviceState* device = nullptr;
    const std::pair<const std::string, std::shared_ptr<KernelState>>* entry = nullptr;
  };

  OnDevice& on(DeviceState& device);
  void add_shortcut(const Shortcut& shortcut);
  std::size_t find_kernel(const source::Translation& translation, std::string_view name) const;

  std::mutex mutex_;
  std::map<const DeviceState*, OnDevice> devices_;
  /// To the first few kernels, which are then found without a lock. Those that are counted never change.
  std::array<Shortcut, 8> shortcuts_;
  std::atomic<std::size_t> shortcut_count_ = 0;
  std::atomic_flag warned_;
};

}  // namespace kernsmith::detail
