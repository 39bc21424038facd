#include "backend/cpu/module.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "backend/cpu/check/checker.hpp"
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
std::string unique_path(const std::string& process, int descriptor) {
  static std::atomic<std::uint64_t> serial{1};
  std::string path = "/proc/" + process + "/fd";
  for (std::uint64_t bits = serial++; bits != 0; bits >>= 1) path += bits % 2 == 1 ? "/." : "//.";
  return fmt::format("{}/{}", path, descriptor);
}

class HostModule final : public Module {
 public:
  // From memory: the bytes that were checked are the ones that run, and no folder need allow execution.
  HostModule(const Image& image, const source::Translation& translation)
      : symbols_(image.symbols),
        types_(image.types),
        first_variable_(image.symbols.size() - translation.variables.size()),
        is_for_debugger_(translation.is_for_debugger) {
    for (const char* name : {"printf", "malloc", "free", "new", "delete"})
      takes_locks_ |= translation.names.contains(name);
    Descriptor file(memfd_create("kernsmith", MFD_CLOEXEC));
    if (!file || !write_all(file.get(), image.code)) fail<DeviceError>("cannot load a kernel: {}", errno_text(errno));
    // A debugger opens the path too, from its own process and at any time.
    const std::string process = is_for_debugger_ ? std::to_string(getpid()) : "self";
    library_ = dlopen(unique_path(process, file.get()).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library_ == nullptr) fail<DeviceError>("cannot load a kernel: {}", dlerror());
    if (is_for_debugger_) file_ = std::move(file);
    *static_cast<const ks_host_calls**>(find("ks_host")) = translation.is_checked ? &checked_calls : &host_calls;
    if (translation.is_checked) prepare_checks(image, translation);
  }
  ~HostModule() override { dlclose(library_); }

  std::unique_ptr<Function> function(std::size_t index, const source::KernelInfo& kernel) override {
    auto function = std::make_unique<HostFunction>();
    function->entry = reinterpret_cast<ks_entry*>(find(symbols_[index]));
    function->cooperative = kernel.cooperative || checked_ != nullptr || is_for_debugger_;
    function->on_one_thread = is_for_debugger_;
    function->takes_locks = takes_locks_ || checked_ != nullptr;
    if (checked_ == nullptr) return function;
    function->checked = checked_.get();
    function->name = kernel.name;
    for (std::size_t i = 0; i < types_[index].size(); ++i) {
      const bool is_named = kernel.parameter_names.size() == types_[index].size() && !kernel.parameter_names[i].empty();
      function->parameters.push_back(source::type_code::decode(types_[index][i]));
      function->parameters.back().name = is_named ? kernel.parameter_names[i] : fmt::format("#{}", i + 1);
    }
    return function;
  }

  std::unique_ptr<Memory> variable(std::size_t index) override {
    auto memory = std::make_unique<Memory>();
    memory->address = *static_cast<const std::uint64_t*>(find(symbols_[first_variable_ + index]));
    return memory;
  }

 private:
  void prepare_checks(const Image& image, const source::Translation& translation) {
    Dl_info place{};
    dladdr(find("ks_host"), &place);
    checked_ = std::make_unique<CheckedCode>(image.code, reinterpret_cast<std::uint64_t>(place.dli_fbase));
    for (std::size_t i = 0; i < translation.variables.size(); ++i) {
      const std::vector<source::TypeCode>& type = types_[first_variable_ + i];
      const std::uint64_t address = variable(i)->address;
      checked_->variables.push_back(
          {translation.variables[i].name, address, address + type.at(1), source::type_code::decode(type[0]).size});
    }
  }

  void* find(const std::string& symbol) const {
    void* address = dlsym(library_, symbol.c_str());
    if (address == nullptr) fail<DeviceError>("cannot load a kernel: it lacks {}", symbol);
    return address;
  }

  std::vector<std::string> symbols_;
  std::vector<std::vector<source::TypeCode>> types_;
  std::size_t first_variable_;
  bool is_for_debugger_;
  bool takes_locks_ = false;
  Descriptor file_;
  std::unique_ptr<CheckedCode> checked_;
  void* library_;
};

}  // namespace

std::unique_ptr<Module> load_module(const Image& image, const source::Translation& translation) {
  return std::make_unique<HostModule>(image, translation);
}

}  // namespace kernsmith::backend::cpu
