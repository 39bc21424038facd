// A cold compile against NVRTC alone, and a kernel from the disk cache.
#include "backend/cuda/nvrtc.hpp"
#include "bare_nvrtc.hpp"
#include "base/library.hpp"
#include "measure.hpp"

namespace bench {
namespace {

// An unseen kernel adds its constant.
void check_unseen(const ks::Kernel& kernel, const std::string& source) {
  const ks::Array y = ks::zeros({1}, ks::DType::Float32, kernel.device());
  kernel({.threads = 1}, y, ks::full({1}, 1, ks::DType::Float32, kernel.device()), 1);
  require(y.to_vector<float>()[0] == std::stof(source.substr(source.find("+= ") + 3)), "the compiled kernel");
}

void cold_compile(const ks::Device& device) {
  const std::string& architecture = device.info().architecture;
  std::string source;
  const auto times = medians(31, {[&] {
                                    const ks::Program program(source = unseen_kernel());
                                    require(!program.compile(device.id()).from_cache, "a cold compile");
                                    program.kernel("k", device);
                                  },
                                  [&] { compile_with_bare_nvrtc(unseen_kernel(), architecture, false); },
                                  [&] { compile_with_bare_nvrtc(unseen_kernel(), architecture, true); }});
  check_unseen(ks::Program(source).kernel("k", device), source);
  const char* work = "Cold compile, stored and loaded";
  report({.work = work,
          .figure = 1e3 * times[0],
          .unit = "ms",
          .peer = "NVRTC",
          .peer_figure = 1e3 * times[1],
          .target = "at most 1.15x",
          .headline = true});
  report({work, 1e3 * times[0], "ms", "NVRTC with --minimal", 1e3 * times[2]});
}

void from_cache(const ks::Device& device) {
  std::string source;
  const double cold = medians(3, {[&] { ks::Program(source = unseen_kernel()).kernel("k", device); }})[0];
  const std::uint64_t compiles = ks::cache_info().compiles;
  std::vector<ks::Kernel> kernels;
  const double warm = medians(51, {[&] { kernels.push_back(ks::Program(source).kernel("k", device)); }})[0];
  require(ks::cache_info().compiles == compiles, "every load is a hit");
  check_unseen(kernels.back(), source);
  const double translation = medians(51, {[&] { ks::Program(source).generated_source(device.id()); }})[0];
  report({"Text to kernel, cold", 1e3 * cold, "ms"});
  report({.work = "Text to kernel, from the disk cache",
          .figure = 1e3 * warm,
          .unit = "ms",
          .target = device.id().starts_with("opencl") ? "" : "at most 1 ms",
          .note = fmt::format("translation takes {:.3f} ms of it", 1e3 * translation)});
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

void compile_and_load(const ks::Device& device) {
  from_cache(device);
  if (device.id().starts_with("cuda")) cold_compile(device);
}

}  // namespace bench
