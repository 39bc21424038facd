#include "backend/cuda/device.hpp"

#include <algorithm>

#include "backend/cuda/compiler.hpp"
#include "backend/cuda/graph.hpp"
#include "backend/cuda/module.hpp"
#include "backend/cuda/stream.hpp"
#include "backend/cuda/texture.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::backend::cuda {
namespace {

enum Attribute {
  MaxBlockThreads = 1,
  MaxBlockX = 2,
  MaxGridX = 5,
  Multiprocessors = 16,
  CapabilityMajor = 75,
  CapabilityMinor = 76,
  MaxSharedOptIn = 97,
};

struct DeviceMemory final : Memory {
  explicit DeviceMemory(const Context& owner) : context(owner) {}
  ~DeviceMemory() override {
    if (address != 0) InContext(context)->free(address);
  }
  const Context& context;
};

struct HostMemory final : PinnedMemory {
  explicit HostMemory(const Context& owner) : context(owner) {}
  ~HostMemory() override {
    if (data != nullptr) InContext(context)->free_host(data);
  }
  const Context& context;
};

class CudaDevice final : public Device {
 public:
  CudaDevice(const DeviceInfo& info, int ordinal) : context_{.ordinal = ordinal}, max_shared_(info.max_shared) {
    int device = 0;
    check(driver().device(&device, ordinal), "open the device");
    // Never released: the last release would reset the context under other libraries.
    check(driver().retain_context(&context_.handle, device), "open the device");
    compiler = make_compiler(info.architecture, info.id);
    has_graphs = environment("KERNSMITH_GRAPHS") != "0";
  }

  std::unique_ptr<Module> load(const Image& image, const source::Translation& translation) override {
    return load_module(context_, image, translation, max_shared_);
  }

  std::unique_ptr<Memory> allocate(std::size_t bytes) override {
    auto memory = std::make_unique<DeviceMemory>(context_);
    const Result result = InContext(context_)->allocate(&memory->address, bytes);
    if (result == out_of_memory) return nullptr;
    check(result, "allocate memory");
    return memory;
  }

  std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) override {
    auto memory = std::make_unique<HostMemory>(context_);
    const Result result = InContext(context_)->allocate_host(reinterpret_cast<void**>(&memory->data), bytes, 0);
    if (result == out_of_memory) return nullptr;
    check(result, "allocate pinned memory");
    return memory;
  }

  std::unique_ptr<Stream> create_stream() override { return make_stream(context_); }
  std::unique_ptr<HardwareTexture> create_texture(const TextureFormat& format) override {
    return make_texture(context_, format);
  }
  std::unique_ptr<Graph> create_graph(const Graph::Loop* loop) override { return graphs_.make(loop); }

  bool reaches(std::uint64_t address, std::size_t bytes) const override {
    enum { MemoryType = 2, IsManaged = 8, Ordinal = 9 };
    const InContext api(context_);
    const auto holds = [&](Address byte) {
      const auto ask = [&](int which) {
        int value = 0;
        return api->pointer_attribute(&value, which, byte) == 0 ? value : -1;
      };
      return ask(Ordinal) == context_.ordinal || ask(MemoryType) == BoxCopy::InHost || ask(IsManaged) > 0;
    };
    return holds(address) && holds(address + bytes - 1);
  }

  void wait_for_others() const override { check(InContext(context_)->synchronize_context(), "wait for the device"); }

  std::optional<std::uint64_t> free_memory() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(InContext(context_)->memory_state(&free, &total), "ask for the free memory");
    return free;
  }

  std::optional<int> attribute(int number) const override {
    int device = 0;
    int value = 0;
    check(driver().device(&device, context_.ordinal), "describe a device");
    return driver().device_attribute(&value, number, device) == 0 ? std::optional(value) : std::nullopt;
  }

  bool offers_gemm() const override { return has_gemm(); }
  bool offers_fft() const override { return has_fft(); }

 private:
  Context context_;
  std::size_t max_shared_;
  GraphMaker graphs_{context_};
};

DeviceInfo info_of(int ordinal) {
  const Driver& api = driver();
  int device = 0;
  int version = 0;
  char name[256] = {};
  std::size_t memory = 0;
  for (const Result result : {api.device(&device, ordinal), api.version(&version),
                              api.device_name(name, sizeof name - 1, device), api.device_memory(&memory, device)}) {
    check(result, "describe a device");
  }
  const auto attribute = [&](int which) {
    int value = 0;
    check(api.device_attribute(&value, which, device), "describe a device");
    return static_cast<std::uint32_t>(value);
  };
  return {.name = name,
          .architecture = fmt::format("sm_{}{}", attribute(CapabilityMajor), attribute(CapabilityMinor)),
          .driver = fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10),
          .is_gpu = true,
          .memory = memory,
          .max_allocation = memory,
          .max_shared = attribute(MaxSharedOptIn),
          .compute_units = attribute(Multiprocessors),
          .max_block_threads = attribute(MaxBlockThreads),
          .max_block = {attribute(MaxBlockX), attribute(MaxBlockX + 1), attribute(MaxBlockX + 2)},
          .max_grid = {attribute(MaxGridX), attribute(MaxGridX + 1), attribute(MaxGridX + 2)},
          .has_texture_hardware = true};
}

}  // namespace

std::vector<DeviceInfo> list() {
  int count = 0;
  check(driver().device_count(&count), "count the devices");
  std::vector<DeviceInfo> devices(count);
  for (int i = 0; i < count; ++i) devices[i] = info_of(i);
  return devices;
}

std::unique_ptr<Device> open(const DeviceInfo& info, int index) { return std::make_unique<CudaDevice>(info, index); }

std::unique_ptr<Compiler> cross_compiler(const std::string& architecture) {
  const std::size_t digits = std::min(architecture.find_first_not_of("0123456789", 3), architecture.size());
  if (!architecture.starts_with("sm_") || digits < 5 || digits > 6 || architecture.size() > digits + 1) return nullptr;
  return make_compiler(architecture, architecture);
}

}  // namespace kernsmith::backend::cuda
