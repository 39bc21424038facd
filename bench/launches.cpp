// Launches and transfers against the CUDA driver alone.
#include <cmath>

#include "backend/cuda/driver.hpp"
#include "bare_nvrtc.hpp"
#include "measure.hpp"

namespace bench {
namespace {

namespace cuda = ks::backend::cuda;

void launches(const ks::Device& device, const cuda::Driver& api, cuda::StreamHandle stream) {
  constexpr int count = 20000;
  constexpr int rounds = 21;
  const std::string source =
      "extern \"C\" __global__ void k(float* y, const float* x, int n) {\n"
      "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n  if (i < n) y[i] += x[i];\n}\n";
  const ks::Program program(source);
  const ks::Kernel kernel = program.kernel("k", device);
  cuda::ModuleHandle module = nullptr;
  cuda::FunctionHandle function = nullptr;
  cuda::check(api.load_module(&module, compile_with_bare_nvrtc(source, device.info().architecture, false).data()),
              "load");
  cuda::check(api.get_function(&function, module, "k"), "load");
  std::vector<float> steps = random_floats(32, 1);
  for (float& step : steps) step = std::round(4 * step);
  const ks::Array x = ks::asarray(steps, device), y = ks::zeros_like(x);
  device.synchronize();
  const auto repeated = [&](auto launch) {
    return [&device, launch] {
      for (int i = 0; i < count; ++i) launch();
      device.synchronize();
    };
  };
  const auto bare = [&] {
    std::uint64_t y_address = y.view().address(), x_address = x.view().address();
    int n = 32;
    void* arguments[] = {&y_address, &x_address, &n};
    const cuda::LaunchConfig config{{1, 1, 1}, {32, 1, 1}, 0, stream};
    for (int i = 0; i < count; ++i) {
      cuda::check(api.launch_configured != nullptr
                      ? api.launch_configured(&config, function, arguments, nullptr)
                      : api.launch(function, 1, 1, 1, 32, 1, 1, 0, stream, arguments, nullptr),
                  "launch");
    }
    cuda::check(api.synchronize_stream(stream), "wait");
  };
  const auto times = medians(rounds, {bare, repeated([&] { kernel({.grid = 1, .block = 32}, y, x, 32); }),
                                      repeated([&] { kernel({.threads = x.size()}, y, x, x.size()); }),
                                      repeated([&] { program.kernel("k", device)({.threads = 32}, y, x, 32); })});
  const std::vector<float> sums = y.to_vector<float>();
  for (int i = 0; i < 32; ++i) require(sums[i] == steps[i] * 4 * (rounds + 1) * count, "every launch ran once");
  const char* names[] = {"Checked launch, grid and block", "Checked launch, threads and a converted count",
                         "Checked launch, looked up by name"};
  for (int i = 0; i < 3; ++i) {
    report({.work = names[i],
            .figure = 1e6 * times[i + 1] / count,
            .unit = "µs",
            .peer = "the driver",
            .peer_figure = 1e6 * times[0] / count,
            .target = "at most 1.1x",
            .headline = i == 0});
  }
}

void transfers(const ks::Device& device, const cuda::Driver& api, cuda::StreamHandle stream) {
  constexpr std::size_t bytes = 1 << 30;
  const std::vector<float> values = random_floats(bytes / 4, 2);
  std::vector<float> back(values.size());
  const ks::Array ours = ks::zeros({bytes / 4}, ks::DType::Float32, device), theirs = ks::zeros_like(ours);
  const ks::PinnedBuffer pinned(bytes, device);
  std::copy(values.begin(), values.end(), pinned.as<float>().begin());
  const ks::Queue queue = device.queue();
  queue.synchronize();
  const auto wait = [&](cuda::Result result) {
    require(result == 0 && api.synchronize_stream(stream) == 0, "the driver's copy");
  };
  const auto times = medians(5, {[&] { queue.upload(ours, values.data(), bytes); },
                                 [&] { wait(api.upload(theirs.view().address(), values.data(), bytes, stream)); },
                                 [&] { wait(api.upload(theirs.view().address(), pinned.data(), bytes, stream)); },
                                 [&] { wait(api.download(back.data(), theirs.view().address(), bytes, stream)); },
                                 [&] { queue.download(back.data(), bytes, ours); }});
  require(back == values && ours.to_vector<float>() == values, "the round trip");
  const auto rate = [&](int i) { return bytes / 1e9 / times[i]; };
  const char* upload = "Upload of 1 GiB, pageable";
  report({.work = upload,
          .figure = rate(0),
          .unit = "GB/s",
          .peer = "the driver",
          .peer_figure = rate(1),
          .target = "at least 2x",
          .headline = true});
  report({upload, rate(0), "GB/s", "the driver, from pinned memory", rate(2)});
  report({"Download of 1 GiB, pageable", rate(4), "GB/s", "the driver", rate(3)});
}

}  // namespace

void launch_and_upload(const ks::Device& device) {
  require(device.id().starts_with("cuda"), "this group needs a CUDA device");
  const int ordinal = std::stoi(device.id().substr(device.id().find(':') + 1));
  const cuda::Driver& api = cuda::driver();
  cuda::ContextHandle context = nullptr;
  cuda::StreamHandle stream = nullptr;
  require(
      api.retain_context(&context, ordinal) == 0 && api.set_context(context) == 0 && api.create_stream(&stream, 1) == 0,
      "a stream");
  launches(device, api, stream);
  transfers(device, api, stream);
}

}  // namespace bench
