#include "backend/cpu/device.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "backend/cpu/allocation.hpp"
#include "backend/cpu/compiler.hpp"
#include "backend/cpu/libraries.hpp"
#include "backend/cpu/module.hpp"
#include "backend/cpu/pages.hpp"
#include "backend/cpu/stream.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::backend::cpu {
namespace {

// The values of these fields for the first processor.
std::string processor_fields(std::initializer_list<std::string_view> fields) {
  std::ifstream file("/proc/cpuinfo");
  std::vector<std::string> values;
  for (std::string line; std::getline(file, line) && !line.empty();) {
    const std::size_t colon = std::min(line.find(':'), line.size() - 1);
    if (std::count(fields.begin(), fields.end(), trim(line.substr(0, colon))) > 0)
      values.emplace_back(trim(line.substr(colon + 1)));
  }
  return join(values, " ");
}

unsigned thread_count() {
  if (const std::string setting = environment("KERNSMITH_CPU_THREADS"); !setting.empty()) {
    const bool digits = setting.size() <= 4 && setting.find_first_not_of("0123456789") == std::string::npos;
    if (!digits || std::stoi(setting) == 0)
      fail<ArgumentError>("KERNSMITH_CPU_THREADS is '{}'; expected 1 to 9999", setting);
    return std::stoi(setting);
  }
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
}

// A container's limit counts: past it the process is killed, where an allocation should fail.
std::uint64_t memory_size() {
  std::uint64_t size = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize();
  for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (std::uint64_t limit = 0; std::ifstream(path) >> limit) size = std::min(size, limit);
  }
  return size;
}

std::uint32_t vector_bytes() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return 64;
  if (__builtin_cpu_supports("avx2")) return 32;
#endif
  return 16;
}

struct PinnedPages final : PinnedMemory {
  explicit PinnedPages(std::size_t bytes) : pages(bytes) {}
  Pages pages;
};

class HostDevice final : public Device {
 public:
  explicit HostDevice(const DeviceInfo& info) : workers_(info.compute_units) {
    is_synchronous = true;
    compiler = make_compiler(
        processor_fields({"vendor_id", "cpu family", "model", "flags", "Features", "CPU implementer", "CPU part"}));
  }

  std::unique_ptr<Module> load(const Image& image, const source::Translation& translation) override {
    return load_module(image, translation);
  }

  std::unique_ptr<Memory> allocate(std::size_t bytes) override {
    auto memory = std::make_unique<Allocation>(bytes);
    return memory->address != 0 ? std::move(memory) : nullptr;
  }

  std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) override {
    auto memory = std::make_unique<PinnedPages>(bytes);
    memory->data = memory->pages.data();
    return memory->data != nullptr ? std::move(memory) : nullptr;
  }

  std::unique_ptr<Stream> create_stream() override { return make_stream(workers_, stacks_); }
  bool offers_gemm() const override { return has_gemm(); }

  // The call does nothing, but fails if a page is not mapped.
  bool reaches(std::uint64_t address, std::size_t bytes) const override {
    const std::uint64_t before = address % getpagesize();
    return msync(reinterpret_cast<void*>(address - before), before + bytes, MS_ASYNC) == 0;
  }

  std::optional<std::uint64_t> free_memory() const override {
    std::ifstream file("/proc/meminfo");
    for (std::string word; file >> word;) {
      if (std::uint64_t kibibytes = 0; word == "MemAvailable:" && file >> kibibytes) return kibibytes << 10;
    }
    return std::nullopt;
  }

 private:
  Workers workers_;
  StackPool stacks_;
};

}  // namespace

std::vector<DeviceInfo> list() {
  utsname system{};
  uname(&system);
  const std::string name = processor_fields({"model name"});
  const std::uint64_t memory = memory_size();
  return {{.name = name.empty() ? system.machine : name,
           .architecture = system.machine,
           .driver = "kernsmith " KERNSMITH_VERSION,
           .shares_host_memory = true,
           .memory = memory,
           .max_allocation = memory,
           .max_shared = max_shared_bytes,
           .compute_units = thread_count(),
           .vector_bytes = vector_bytes()}};
}

std::unique_ptr<Device> open(const DeviceInfo& info, int) { return std::make_unique<HostDevice>(info); }

}  // namespace kernsmith::backend::cpu
