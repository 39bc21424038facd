// test_lifetime SCENARIO DEVICE: what can only be tried in a process of its own. Prints what happened.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <functional>
#include <kernsmith/kernsmith.hpp>
#include <map>

namespace ks = kernsmith;

namespace {

constexpr const char* source = R"(
  __global__ void add(int* x) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
  __global__ void greet() { printf("greetings\n"); })";

int add_one(const ks::Program& program, const ks::Device& device) {
  const ks::Array x = ks::zeros({100000}, ks::DType::Int32, device);
  program.kernel("add", device)({.threads = x.size()}, x);
  return x.to_vector<int>().back();
}

void report(const char* label, const std::function<int()>& action) {
  try {
    std::printf("%s: %d\n", label, action());
  } catch (const ks::ForkError&) {
    std::printf("%s: ForkError\n", label);
  } catch (const ks::KernelFaultError& error) {
    std::printf("%s: KernelFaultError: %s\n", label, error.what());
  }
  std::fflush(stdout);
}

// The child ends through exit(), so that its destructors run.
void in_child(const std::function<void()>& action) {
  if (fork() == 0) {
    action();
    std::exit(0);
  }
  int status = 0;
  wait(&status);
  std::printf("child status: %d\n", status);
}

void fork_first(const std::string& id) {
  const ks::Program program(source);
  try {
    program.compile("sm_90");
  } catch (const ks::DeviceError&) {  // NOLINT(bugprone-empty-catch): no NVRTC here.
  }
  in_child([&] { report("child", [&] { return add_one(program, ks::Device(id)); }); });
  report("parent", [&] { return add_one(program, ks::Device(id)); });
}

void fork_later(const std::string& id) {
  static const ks::Program program(source);
  static const ks::Device device(id);
  static const ks::Array x = ks::zeros({4}, ks::DType::Int32, device);
  static const ks::Kernel add = program.kernel("add", device);
  add_one(program, device);
  in_child([&] {
    report("launch", [&] { return add({.threads = 4}, x), 0; });
    report("download", [&] { return x.to_vector<int>()[0]; });
    report("allocate", [&] { return ks::zeros_like(x).size(); });
    report("reopen", [&] { return add_one(program, ks::Device(id)); });
  });
  report("parent", [&] { return add_one(program, device); });
}

// Made before main and destroyed after it, with work still queued.
struct Holder {
  std::optional<ks::Kernel> kernel;
  std::optional<ks::Array> array;
  std::optional<ks::Queue> queue;
  std::optional<ks::PinnedBuffer> pinned;
  std::optional<ks::Event> event;
} holder;

const ks::Array* volatile leaked = nullptr;

void exit_busy(const std::string& id) {
  const ks::Device device(id);
  const ks::Program program(source);
  holder = {program.kernel("add", device),
            ks::zeros({1 << 20}, ks::DType::Int32, device),
            ks::Queue(device),
            ks::PinnedBuffer(4 << 20, device),
            {}};
  leaked = new ks::Array(ks::zeros_like(*holder.array));
  for (int i = 0; i < 20; ++i) (*holder.kernel)(*holder.queue, {.threads = 1 << 20}, *holder.array);
  holder.queue->download(*holder.pinned, *holder.array);
  holder.event = holder.queue->record();
  program.kernel("greet", device)({.threads = 1});
}

void close_plugin(const std::string& id) {
  for (int round = 0; round < 2; ++round) {
    void* plugin = dlopen(KERNSMITH_TEST_PLUGIN, RTLD_NOW);
    report("plugin", [&] { return reinterpret_cast<int (*)(const char*)>(dlsym(plugin, "run"))(id.c_str()); });
    dlclose(plugin);
  }
}

void fault(const std::string& id, const std::string& body) {
  const ks::Device device(id);
  const ks::Kernel kernel =
      ks::Program(
          "__device__ int deep(volatile int* p) { volatile int a[999]; a[0] = *p; return deep(a) + a[0]; }\n"
          "__global__ void broken(int* x) { " +
          body + " }")
          .kernel("broken", device);
  report("fault", [&] {
    const ks::Array x = ks::zeros({64}, ks::DType::Int32, device);
    kernel({.grid = 64, .block = 64}, x);
    return x.to_vector<int>()[0];
  });
  report("afterwards", [&] { return add_one(ks::Program(source), device); });
}

// A fault outside any kernel is the program's own.
void host_fault(const std::string& id) {
  add_one(ks::Program(source), ks::Device(id));
  volatile int* volatile nowhere = reinterpret_cast<int*>(8);
  *nowhere = 1;
}

// For the stand-in driver: another library's context is current before and after.
void foreign_context(const std::string& id) {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  const auto set = reinterpret_cast<int (*)(void*)>(dlsym(driver, "cuCtxSetCurrent"));
  const auto get = reinterpret_cast<int (*)(void**)>(dlsym(driver, "cuCtxGetCurrent"));
  const ks::Device device(id);
  int foreign = 0;
  set(&foreign);
  ks::zeros({4}, ks::DType::Int32, device);
  device.release_memory();
  void* current = nullptr;
  get(&current);
  std::printf("restored: %d\n", current == &foreign);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(const std::string&)> scenarios{
      {"fork-first", fork_first}, {"fork-later", fork_later}, {"exit", exit_busy},
      {"plugin", close_plugin},   {"host-fault", host_fault}, {"context", foreign_context}};
  if (argc == 4) fault(argv[2], argv[3]);
  if (argc == 3) scenarios.at(argv[1])(argv[2]);
}
