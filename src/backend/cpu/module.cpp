#include "backend/cpu/module.hpp"

#include <dlfcn.h>
#include <sys/mman.h>

#include <atomic>
#include <cerrno>

#include "backend/cpu/fibers.hpp"
#include "backend/cpu/pages.hpp"
#include "base/errors.hpp"
#include "base/faults.hpp"
#include "base/files.hpp"

namespace kernsmith::backend::cpu {
namespace {

void* dynamic_shared() {
  thread_local const Pages pages(max_shared_bytes);
  return pages.data();
}

constexpr ks_host_calls host_calls{fibers::run_block,    fibers::barrier, fibers::exchange,
                                   fibers::active_lanes, dynamic_shared,  abandon};

// The loader knows a library by its path, and descriptors are reused, so each gets another spelling of the same path.
std::string unique_path(int descriptor) {
  static std::atomic<std::uint64_t> serial{1};
  std::string path = "/proc/self/fd";
  for (std::uint64_t bits = serial++; bits != 0; bits >>= 1) path += bits % 2 == 1 ? "/." : "//.";
  return fmt::format("{}/{}", path, descriptor);
}

class HostModule final : public Module {
 public:
  // From memory: the bytes that were checked are the ones that run, and no folder need allow execution.
  HostModule(const Image& image, std::size_t variables)
      : symbols_(image.symbols), first_variable_(image.symbols.size() - variables) {
    const Descriptor file(memfd_create("kernsmith", MFD_CLOEXEC));
    if (!file || !write_all(file.get(), image.code)) fail<DeviceError>("cannot load a kernel: {}", errno_text(errno));
    library_ = dlopen(unique_path(file.get()).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library_ == nullptr) fail<DeviceError>("cannot load a kernel: {}", dlerror());
    *static_cast<const ks_host_calls**>(find("ks_host")) = &host_calls;
  }
  ~HostModule() override { dlclose(library_); }

  std::unique_ptr<Function> function(std::size_t index, const source::KernelInfo& kernel) override {
    auto function = std::make_unique<HostFunction>();
    function->entry = reinterpret_cast<ks_entry*>(find(symbols_[index]));
    function->cooperative = kernel.cooperative;
    return function;
  }

  std::unique_ptr<Memory> variable(std::size_t index) override {
    auto memory = std::make_unique<Memory>();
    memory->address = *static_cast<const std::uint64_t*>(find(symbols_[first_variable_ + index]));
    return memory;
  }

 private:
  void* find(const std::string& symbol) const {
    void* address = dlsym(library_, symbol.c_str());
    if (address == nullptr) fail<DeviceError>("cannot load a kernel: it lacks {}", symbol);
    return address;
  }

  std::vector<std::string> symbols_;
  std::size_t first_variable_;
  void* library_;
};

}  // namespace

std::unique_ptr<Module> load_module(const Image& image, const source::Translation& translation) {
  return std::make_unique<HostModule>(image, translation.variables.size());
}

}  // namespace kernsmith::backend::cpu
