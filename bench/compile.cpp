// A cold compile against NVRTC alone, and a kernel from the disk cache.
#include "backend/cuda/nvrtc.hpp"
#include "bare_nvrtc.hpp"
#include "base/library.hpp"
#include "measure.hpp"

namespace bench {
namespace {

void cold_compile() {
  const std::vector<ks::DeviceInfo> devices = ks::Device::list();
  const bool has_gpu = devices[0].id.starts_with("cuda");
  const std::string architecture = has_gpu ? devices[0].architecture : "sm_90";
  const auto times =
      medians(31, {[&] {
                     const ks::Program program(unseen_kernel());
                     require(!program.compile(has_gpu ? devices[0].id : architecture).from_cache, "a cold compile");
                     if (has_gpu) program.kernel("k", ks::Device(devices[0].id));
                   },
                   [&] { compile_with_bare_nvrtc(unseen_kernel(), architecture, false); },
                   [&] { compile_with_bare_nvrtc(unseen_kernel(), architecture, true); }});
  fmt::print(
      "cold compile for {}{}: {:.2f} ms; bare NVRTC {:.2f} ms (ratio {:.3f}), with --minimal {:.2f} ms (ratio "
      "{:.3f})\n",
      architecture, has_gpu ? ", stored and loaded" : ", stored", 1e3 * times[0], 1e3 * times[1], times[0] / times[1],
      1e3 * times[2], times[0] / times[2]);
}

void from_cache(const ks::Device& device) {
  std::string source;
  const double cold = medians(3, {[&] { ks::Program(source = unseen_kernel()).kernel("k", device); }})[0];
  const std::uint64_t compiles = ks::cache_info().compiles;
  std::vector<ks::Kernel> kernels;
  const double warm = medians(51, {[&] { kernels.push_back(ks::Program(source).kernel("k", device)); }})[0];
  require(ks::cache_info().compiles == compiles, "every load is a hit");
  const ks::Array y = ks::zeros({1}, ks::DType::Float32, device);
  kernels.back()({.threads = 1}, y, ks::full({1}, 1, ks::DType::Float32, device), 1);
  require(y.to_vector<float>()[0] == std::stof(source.substr(source.find("+= ") + 3)), "the cached kernel");
  const double translation = medians(51, {[&] { ks::Program(source).generated_source(device.id()); }})[0];
  fmt::print("{}: text to kernel {:.1f} ms cold, {:.3f} ms from the disk cache, of which {:.3f} ms translate\n",
             device.id(), 1e3 * cold, 1e3 * warm, 1e3 * translation);
}

}  // namespace

std::string compile_with_bare_nvrtc(const std::string& source, const std::string& architecture, bool minimal) {
  static const struct Api {
    Api() {
      const ks::Library library(ks::backend::cuda::toolkit().library);
      library.bind(create, "nvrtcCreateProgram");
      library.bind(compile, "nvrtcCompileProgram");
      library.bind(size, "nvrtcGetCUBINSize");
      library.bind(cubin, "nvrtcGetCUBIN");
      library.bind(destroy, "nvrtcDestroyProgram");
    }
    int (*create)(void**, const char*, const char*, int, const char* const*, const char* const*) = nullptr;
    int (*compile)(void*, int, const char* const*) = nullptr;
    int (*size)(void*, std::size_t*) = nullptr;
    int (*cubin)(void*, char*) = nullptr;
    int (*destroy)(void**) = nullptr;
  } api;
  const std::string target = "-arch=" + architecture;
  const char* options[] = {target.c_str(), "--no-cache", "--minimal"};
  void* program = nullptr;
  std::size_t size = 0;
  require(api.create(&program, source.c_str(), "k.cu", 0, nullptr, nullptr) == 0 &&
              api.compile(program, minimal ? 3 : 2, options) == 0 && api.size(program, &size) == 0,
          "NVRTC 12.9 or later");
  std::string cubin(size, '\0');
  api.cubin(program, cubin.data());
  api.destroy(&program);
  return cubin;
}

void compile_and_load() {
  for (const ks::DeviceInfo& device : ks::Device::list()) from_cache(ks::Device(device.id));
  cold_compile();
}

}  // namespace bench
