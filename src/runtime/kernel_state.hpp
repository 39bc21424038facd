#pragma once

#include "runtime/build.hpp"
#include "runtime/device_state.hpp"

namespace kernsmith::detail {

class ProgramState;

/// A build, loaded on its device.
struct LoadedModule {
  /// What the driver owns, which must outlive the work that uses it.
  struct Handles {
    std::unique_ptr<backend::Module> module;
    std::vector<std::unique_ptr<backend::Function>> functions;  ///< One for each kernel; null until it is asked for.
    std::vector<std::unique_ptr<backend::Memory>> variables;
  };

  LoadedModule(DeviceState& on, Build built);
  ~LoadedModule();

  DeviceState& device;
  const Build build;
  std::unique_ptr<Handles> handles;
  Usage usage;  ///< Of its code and all its variables.
  /// Held while the kernel of a template instance works on a copy of the variables.
  std::mutex lending;
};

/// What is behind a Kernel.
struct KernelState {
  std::shared_ptr<LoadedModule> module;
  /// For a template instance in a program with variables: the module that holds them between launches.
  std::shared_ptr<LoadedModule> home_of_variables;
  const source::KernelInfo* info = nullptr;
  const backend::Function* function = nullptr;
  std::vector<Parameter> parameters;  ///< As compiled.
  std::vector<Parameter> signature;   ///< As the user sees them, with textures as such.
  KernelAttributes attributes;
  bool touches_everything = false;
  std::size_t value_bytes = 0;  ///< Room for all its values, each aligned to 16.
  /// For a kernel that samples. Its handles keep the program alive.
  ProgramState* program = nullptr;
  std::string asked_name;
};

/// The position of `kernel` is among those of the module's translation. The caller serializes calls for one module.
std::shared_ptr<KernelState> make_kernel(const std::shared_ptr<LoadedModule>& module, std::size_t kernel);

}  // namespace kernsmith::detail
