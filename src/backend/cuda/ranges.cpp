// NVTX has no library to call. A tool names its own in the environment, and that fills in tables of functions.
#include <array>

#include "backend/backend.hpp"
#include "base/library.hpp"
#include "base/text.hpp"

namespace kernsmith::backend {
namespace {

using Slot = void (*)();

// How many functions each of NVTX's modules has, with an unused one in front.
constexpr std::array<unsigned, 7> module_sizes{0, 16, 9, 15, 7, 16, 7};
constexpr int core_module = 1;
constexpr int push_slot = 9;
constexpr int pop_slot = 11;

Slot slots[module_sizes.size()][16];
Slot* tables[module_sizes.size()][17];

int table_of(unsigned module, Slot*** table, unsigned* size) {
  if (module == 0 || module >= module_sizes.size()) return 0;
  for (unsigned i = 1; i < module_sizes[module]; ++i) tables[module][i] = &slots[module][i];
  if (table != nullptr) *table = tables[module];
  if (size != nullptr) *size = module_sizes[module];
  return 1;
}

const void* exported(std::uint32_t which) {
  static constexpr struct {
    std::size_t size = sizeof(*this);
    decltype(&table_of) tables = table_of;
  } callbacks;
  static constexpr struct {
    std::size_t size = sizeof(*this);
    std::uint32_t version = 3;
    std::uint32_t reserved = 0;
    void (*take_version)(std::uint32_t) = [](std::uint32_t) {};
  } version;
  return which == 1 ? static_cast<const void*>(&callbacks) : which == 3 ? &version : nullptr;
}

bool has_tool() {
  static const bool attached = [] {
    const std::string path = environment("NVTX_INJECTION64_PATH");
    if (path.empty()) return false;
    try {
      int (*initialize)(decltype(&exported)) = nullptr;
      Library(path).bind(initialize, "InitializeInjectionNvtx2");
      return initialize(exported) != 0 && slots[core_module][push_slot] != nullptr &&
             slots[core_module][pop_slot] != nullptr;
    } catch (const DeviceError& error) {
      warn(fmt::format("NVTX ranges are off: {}", error.what()));
      return false;
    }
  }();
  return attached;
}

}  // namespace

void push_range(const char* name) {
  if (has_tool()) reinterpret_cast<int (*)(const char*)>(slots[core_module][push_slot])(name);
}

void pop_range() {
  if (has_tool()) reinterpret_cast<int (*)()>(slots[core_module][pop_slot])();
}

}  // namespace kernsmith::backend
