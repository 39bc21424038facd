#pragma once

#include <string>
#include <vector>

namespace kernsmith::backend::cuda {

/// Where NVRTC and the toolkit's headers are. Found without loading anything.
struct Toolkit {
  std::string library;
  std::string identity;
  int major_version = 12;
  std::string include_dir;  ///< Empty if no headers were found.
};

/// Throws DeviceError if NVRTC is not installed.
const Toolkit& toolkit();

/// Such as "13.0". Loads NVRTC.
std::string nvrtc_version();

struct Compiled {
  std::string cubin;
  std::string log;
  std::vector<std::string> lowered_names;  ///< One for each name expression.
};

/// Loads NVRTC. Throws CompileError with its log.
Compiled run_nvrtc(const std::string& text, std::vector<std::string> flags,
                   const std::vector<std::string>& expressions);

}  // namespace kernsmith::backend::cuda
