#include "backend/cuda/nvrtc.hpp"

#include <dlfcn.h>
#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/library.hpp"
#include "base/text.hpp"

namespace kernsmith::backend::cuda {
namespace {

namespace fs = std::filesystem;

using ProgramHandle = struct _nvrtcProgram*;

#define KERNSMITH_NVRTC(X)                                                                                             \
  X(version, nvrtcVersion, int*, int*)                                                                                 \
  X(create, nvrtcCreateProgram, ProgramHandle*, const char*, const char*, int, const char* const*, const char* const*) \
  X(destroy, nvrtcDestroyProgram, ProgramHandle*)                                                                      \
  X(add_name, nvrtcAddNameExpression, ProgramHandle, const char*)                                                      \
  X(compile, nvrtcCompileProgram, ProgramHandle, int, const char* const*)                                              \
  X(log_size, nvrtcGetProgramLogSize, ProgramHandle, std::size_t*)                                                     \
  X(log, nvrtcGetProgramLog, ProgramHandle, char*)                                                                     \
  X(cubin_size, nvrtcGetCUBINSize, ProgramHandle, std::size_t*)                                                        \
  X(cubin, nvrtcGetCUBIN, ProgramHandle, char*)                                                                        \
  X(lowered_name, nvrtcGetLoweredName, ProgramHandle, const char*, const char**)

struct Nvrtc {
#define KERNSMITH_DECLARE(name, symbol, ...) int (*name)(__VA_ARGS__);  // NOLINT(bugprone-macro-parentheses)
  KERNSMITH_NVRTC(KERNSMITH_DECLARE)
#undef KERNSMITH_DECLARE
  int major;
  int minor;
};

// The last match in the order of names, which is the newest version.
std::string newest_match(const std::string& pattern) {
  glob_t matches{};
  std::string path = glob(pattern.c_str(), 0, nullptr, &matches) == 0 ? matches.gl_pathv[matches.gl_pathc - 1] : "";
  globfree(&matches);
  return path;
}

std::string find_library() {
  if (std::string chosen = environment("KERNSMITH_NVRTC"); !chosen.empty()) {
    if (access(chosen.c_str(), R_OK) != 0)
      fail<DeviceError>("KERNSMITH_NVRTC names '{}', which cannot be read", chosen);
    return chosen;
  }
  std::vector<std::string> folders;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
    if (const std::string root = environment(variable); !root.empty())
      folders.insert(folders.end(), {root + "/lib64", root + "/lib"});
  }
  const std::string search_path = environment("LD_LIBRARY_PATH");
  for (const std::string_view folder : split(search_path, ":")) folders.emplace_back(folder);
  folders.insert(folders.end(), {"/usr/local/cuda/lib64", "/opt/cuda/lib64", "/usr/lib/x86_64-linux-gnu",
                                 "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/local/cuda-*/lib64"});
  // NVIDIA's wheels, if this library is in a Python package beside them.
  if (Dl_info self{}; dladdr(reinterpret_cast<void*>(&find_library), &self) != 0) {
    const std::string wheels = fs::path(self.dli_fname).parent_path() / "../../nvidia";
    folders.insert(folders.end(), {wheels + "/cu[0-9]*/lib", wheels + "/cuda_nvrtc/lib"});
  }
  for (const std::string& folder : folders) {
    for (const char* version : {"14", "13", "12", "11.2"}) {
      if (std::string path = newest_match(folder + "/libnvrtc.so." + version); !path.empty()) return path;
    }
  }
  fail<DeviceError>(
      "cannot find NVRTC, CUDA's run-time compiler: install the CUDA toolkit, or set CUDA_HOME, "
      "or name libnvrtc.so with KERNSMITH_NVRTC");
}

// Beside the library, in the layouts of the toolkit, of Debian and of NVIDIA's wheels.
std::string find_headers(const fs::path& library) {
  const std::string chosen = environment("KERNSMITH_CUDA_INCLUDE");
  const fs::path folder = library.parent_path();
  const std::vector<fs::path> beside{folder / "../include", folder / "../../include",
                                     folder / "../../cuda_runtime/include", folder / "../targets/x86_64-linux/include"};
  for (const fs::path& candidate : chosen.empty() ? beside : std::vector<fs::path>{chosen}) {
    std::error_code error;
    if (fs::exists(candidate / "cuda_fp16.h", error)) return fs::canonical(candidate, error);
  }
  return {};
}

Toolkit find_toolkit() {
  Toolkit found{.library = find_library()};
  found.include_dir = find_headers(found.library);
  found.identity = file_identity(found.library);
  if (const std::size_t suffix = found.library.rfind(".so."); suffix != std::string::npos) {
    found.major_version =
        std::clamp(static_cast<int>(std::strtol(found.library.c_str() + suffix + 4, nullptr, 10)), 11, 99);
  }
  return found;
}

Nvrtc load_nvrtc() {
  const Library library(toolkit().library);
  Nvrtc api{};
#define KERNSMITH_BIND(name, symbol, ...) library.bind(api.name, #symbol);
  KERNSMITH_NVRTC(KERNSMITH_BIND)
#undef KERNSMITH_BIND
  api.version(&api.major, &api.minor);
  // NVRTC opens this by name alone, which fails in a folder that the loader does not search.
  const fs::path builtins =
      fs::path(toolkit().library).replace_filename(fmt::format("libnvrtc-builtins.so.{}.{}", api.major, api.minor));
  dlopen(builtins.c_str(), RTLD_NOW);
  return api;
}

const Nvrtc& nvrtc() {
  static const Nvrtc api = load_nvrtc();
  return api;
}

}  // namespace

const Toolkit& toolkit() {
  static const Toolkit* const found = new Toolkit(find_toolkit());
  return *found;
}

std::string nvrtc_version() { return fmt::format("{}.{}", nvrtc().major, nvrtc().minor); }

Compiled run_nvrtc(const std::string& text, std::vector<std::string> flags,
                   const std::vector<std::string>& expressions) {
  const Nvrtc& api = nvrtc();
  const int version = 100 * api.major + api.minor;
  if (version < 1204) std::erase(flags, "--minimal");
  if (version >= 1204) flags.emplace_back("--modify-stack-limit=false");
  // Its own cache would initialize the driver, which a later fork could not survive.
  if (version >= 1209) flags.emplace_back("--no-cache");
  std::vector<const char*> pointers(flags.size());
  std::transform(flags.begin(), flags.end(), pointers.begin(), [](const std::string& flag) { return flag.c_str(); });

  ProgramHandle program = nullptr;
  if (api.create(&program, text.c_str(), "<kernsmith>", 0, nullptr, nullptr) != 0) throw std::bad_alloc();
  const std::unique_ptr<ProgramHandle, int (*)(ProgramHandle*)> owner(&program, api.destroy);
  for (const std::string& expression : expressions) api.add_name(program, expression.c_str());
  const int status = api.compile(program, static_cast<int>(pointers.size()), pointers.data());
  Compiled compiled;
  std::size_t size = 0;
  api.log_size(program, &size);
  compiled.log.resize(size + 1);
  api.log(program, compiled.log.data());
  compiled.log.resize(compiled.log.find('\0'));
  if (status != 0)
    throw CompileError(compiled.log.empty() ? fmt::format("NVRTC failed with error {}", status) : compiled.log);
  api.cubin_size(program, &size);
  compiled.cubin.resize(size);
  api.cubin(program, compiled.cubin.data());
  for (const std::string& expression : expressions) {
    const char* name = nullptr;
    if (api.lowered_name(program, expression.c_str(), &name) != 0)
      fail<CompileError>("NVRTC did not compile {}", expression);
    compiled.lowered_names.emplace_back(name);
  }
  return compiled;
}

}  // namespace kernsmith::backend::cuda
