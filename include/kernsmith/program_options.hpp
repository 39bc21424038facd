#pragma once

#include <kernsmith/value.hpp>
#include <optional>
#include <string>
#include <vector>

namespace kernsmith {

enum class Language { Cuda, OpenCL };

enum class Precision { Half, Single, Double };

/// How a program's source becomes code.
struct ProgramOptions {
  /// Filled into the source's placeholders. A value that no placeholder names becomes a macro, and overrides the
  /// source's own #define of that name.
  Values values = {};
  /// Where #include looks, after the folder of the including file.
  std::vector<std::string> include_dirs = {};
  /// Compiler options, spelled as for nvcc, NVRTC or OpenCL. Each back end takes those that apply to it.
  std::vector<std::string> options = {};
  /// Makes every float and double in the source this type, with literals and math functions following.
  /// Unset: the source stays as written.
  std::optional<Precision> precision = {};
  /// Trades accuracy, subnormals and the handling of NaN for speed.
  bool fast_math = false;
  /// Unset: OpenCL C for a .cl file or a text that declares __kernel functions, and otherwise CUDA C++.
  std::optional<Language> language = {};
  /// What messages call a source that is given as text.
  std::string name = {};
  /// For `cpu` only. Each launch watches every access and barrier, and throws CheckError if it finds mistakes.
  bool check = false;
  /// Builds without optimization, so that gdb on `cpu`, or cuda-gdb on `cuda`, stops at the source's lines.
  bool debug = false;
  bool warns_of_unused_values = true;
  /// False takes nothing in the source for a placeholder, so that all values become macros.
  bool is_template = true;
};

}  // namespace kernsmith
