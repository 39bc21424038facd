// Straight-line kernels on `cpu`, against hand-written loops and against an OpenCL CPU driver alone.
#include <cmath>
#include <thread>

#include "backend/opencl/driver.hpp"
#include "loops.hpp"
#include "measure.hpp"

namespace bench {
namespace {

namespace opencl = ks::backend::opencl;

struct Workload {
  const char* name;
  const char* statement;
  bool two_dimensional;
  decltype(&loops::saxpy) loop;
};

constexpr Workload workloads[] = {
    {"2x + z", "y[i] = 2 * x[i] + z[i];", false, loops::saxpy},
    {"2x + exp(x) sin(z)", "y[i] = 2 * x[i] + exp(x[i]) * sin(z[i]);", false, loops::waves},
    {"A branch, a root and a division",
     "const float a = x[i], b = z[i]; y[i] = a > b ? sqrt(a * a + b * b) : (1 + a * (2 + a * (3 + a))) / (2 + b * b);",
     false, loops::rational},
    {"5-point stencil", "y[i] = x[i - 1] + x[i + 1] + x[i - width] + x[i + width] - 4 * x[i];", true, loops::laplace}};

// As a user writes it, guard included.
std::string source_of(const Workload& work, bool for_opencl) {
  const auto index = [&](char axis) {
    return for_opencl ? fmt::format("get_global_id({})", axis - 'x')
                      : fmt::format("blockIdx.{0} * blockDim.{0} + threadIdx.{0}", axis);
  };
  const std::string guard =
      work.two_dimensional
          ? fmt::format(
                "const int c = {}, r = {}, i = r * width + c; if (c > 0 && r > 0 && c < width - 1 && r < height - 1)",
                index('x'), index('y'))
          : fmt::format("const int i = {}; if (i < width * height)", index('x'));
  return fmt::format(
      "{0} void k({1}float* y, {1}const float* x, {1}const float* z, int width, int height) {{ {2} {{ {3} }} }}",
      for_opencl ? "__kernel" : "__global__", for_opencl ? "__global " : "", guard, work.statement);
}

// Null if no OpenCL driver for the CPU is installed.
cl_device_id opencl_cpu() {
  const auto is_one = [](const ks::DeviceInfo& info) { return info.id.starts_with("opencl") && !info.is_gpu; };
  if (std::ranges::none_of(ks::devices(), is_one)) return nullptr;
  std::array<cl_platform_id, 8> platforms{};
  cl_device_id device = nullptr;
  opencl::driver().clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    if (platform != nullptr && device == nullptr)
      opencl::driver().clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr);
  }
  return device;
}

// The same kernel through the OpenCL API, with none of kernsmith in between.
class BareOpencl {
 public:
  BareOpencl(cl_device_id device, const Workload& work, std::vector<float>& x, std::vector<float>& z, int width,
             int height)
      : bytes_(4 * x.size()) {
    static cl_context context = api_.clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue_ = opencl::OwnedQueue(api_.clCreateCommandQueue(context, device, 0, nullptr));
    const std::string source = source_of(work, true);
    const char* text = source.c_str();
    const opencl::OwnedProgram program(api_.clCreateProgramWithSource(context, 1, &text, nullptr, nullptr));
    opencl::check(api_.clBuildProgram(program.get(), 1, &device, "", nullptr, nullptr), "build");
    kernel_ = opencl::OwnedKernel(api_.clCreateKernel(program.get(), "k", nullptr));
    std::vector<float> zeros(x.size());
    for (float* data : {zeros.data(), x.data(), z.data()}) {
      buffers_.emplace_back(api_.clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes_, data, nullptr));
      api_.clSetKernelArg(kernel_.get(), buffers_.size() - 1, sizeof(cl_mem), &buffers_.back().get());
    }
    api_.clSetKernelArg(kernel_.get(), 3, sizeof width, &width);
    api_.clSetKernelArg(kernel_.get(), 4, sizeof height, &height);
    global_ = {work.two_dimensional ? width : x.size(), work.two_dimensional ? height : 1U};
  }

  // With a `row` of 0 the driver chooses the work-group.
  void run(int repeats, std::size_t row) const {
    const std::size_t local[] = {row, 1};
    const std::size_t global[] = {row == 0 ? global_[0] : (global_[0] + row - 1) / row * row, global_[1]};
    for (int i = 0; i < repeats; ++i) {
      opencl::check(api_.clEnqueueNDRangeKernel(queue_.get(), kernel_.get(), 2, nullptr, global,
                                                row == 0 ? nullptr : local, 0, nullptr, nullptr),
                    "launch");
    }
    api_.clFinish(queue_.get());
  }

  std::vector<float> result() const {
    std::vector<float> values(bytes_ / 4);
    api_.clEnqueueReadBuffer(queue_.get(), buffers_[0].get(), CL_TRUE, 0, bytes_, values.data(), 0, nullptr, nullptr);
    return values;
  }

 private:
  const opencl::Driver& api_ = opencl::driver();
  std::size_t bytes_;
  std::array<std::size_t, 2> global_{};
  opencl::OwnedQueue queue_;
  opencl::OwnedKernel kernel_;
  std::vector<opencl::OwnedBuffer> buffers_;
};

void compare(const ks::Device& cpu, const Workload& work, int width, int height) {
  const int count = width * height;
  const int repeats = std::max(4, 100'000'000 / count);
  std::vector<float> x = random_floats(count, 1), z = random_floats(count, 2);
  // The loop works on the same kind of memory as the kernel: aligned, and on large pages.
  const ks::Array xs = ks::asarray(x, cpu), zs = ks::asarray(z, cpu), ours = ks::zeros_like(xs),
                  theirs = ks::zeros_like(xs), from_opencl_c = ks::zeros_like(xs), in_blocks = ks::zeros_like(xs);
  const auto host = [](const ks::Array& array) { return reinterpret_cast<float*>(array.view().address()); };
  const ks::Kernel kernel = ks::Program(source_of(work, false)).kernel("k", cpu);
  const ks::Kernel in_opencl_c = ks::Program(source_of(work, true)).kernel("k", cpu);
  const ks::Geometry geometry{.threads = work.two_dimensional ? ks::Dim3(width, height) : ks::Dim3(count)};
  const ks::Geometry as_for_a_gpu{.threads = geometry.threads,
                                  .block = work.two_dimensional ? ks::Dim3(16, 16) : ks::Dim3(256)};
  std::optional<BareOpencl> driver;
  if (cl_device_id device = opencl_cpu()) driver.emplace(device, work, x, z, width, height);
  // Each runtime's idle threads spin for a while, and must not take cores from the next.
  const auto times = medians(request().is_long ? 21 : 9,
                             {[&] {
                                for (int i = 0; i < repeats; ++i) kernel(geometry, ours, xs, zs, width, height);
                              },
                              [&] {
                                for (int i = 0; i < repeats; ++i)
                                  work.loop(host(theirs), host(xs), host(zs), width, height);
                              },
                              [&] {
                                if (driver) driver->run(repeats, 0);
                              },
                              [&] {
                                if (driver) driver->run(repeats, 1024);
                              },
                              [&] {
                                for (int i = 0; i < repeats; ++i)
                                  in_opencl_c(geometry, from_opencl_c, xs, zs, width, height);
                              },
                              [&] {
                                for (int i = 0; i < repeats; ++i)
                                  kernel(as_for_a_gpu, in_blocks, xs, zs, width, height);
                              }},
                             [] { std::this_thread::sleep_for(std::chrono::milliseconds(30)); });
  const std::vector<float> from_driver = driver ? driver->result() : theirs.to_vector<float>();
  for (int i = 0; i < count; ++i) {
    for (const float got : {host(ours)[i], host(from_opencl_c)[i], host(in_blocks)[i], from_driver[i]})
      require(std::fabs(got - host(theirs)[i]) < 1e-5F, work.name);
  }
  const auto ms = [&](int i) { return 1e3 * times[i] / repeats; };
  const std::string name = fmt::format("{}, {} million", work.name, count / 1'000'000);
  const bool headline = work.loop == loops::waves && count > 2'000'000;
  const auto against_loop = [&](const std::string& title, double time, bool is_headline) {
    report({.work = title,
            .figure = time,
            .unit = "ms",
            .peer = "a hand-written loop",
            .peer_figure = ms(1),
            .share = true,
            .target = "at least 85%",
            .headline = is_headline});
  };
  against_loop(name, ms(0), headline);
  report({.work = name,
          .figure = ms(0),
          .unit = "ms",
          .peer = "PoCL",
          .peer_figure = driver ? std::optional(std::min(ms(2), ms(3))) : std::nullopt,
          .target = "at least 1x",
          .headline = headline,
          .note = driver ? "" : "no OpenCL driver for the CPU is installed"});
  against_loop(name + ", from OpenCL C", ms(4), false);
  against_loop(name + (work.two_dimensional ? ", in blocks of 16 x 16" : ", in blocks of 256"), ms(5), false);
}

}  // namespace

void cpu_kernels(const ks::Device& device) {
  for (const Workload& work : workloads) {
    compare(device, work, 1500, 701);
    compare(device, work, 6000, 5001);
  }
}

}  // namespace bench
