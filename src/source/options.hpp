#pragma once

#include <kernsmith/program_options.hpp>

namespace kernsmith::source {

/// A program's compiler options, sorted by what they mean.
struct CompilerOptions {
  std::vector<std::string> include_dirs;
  std::vector<std::pair<std::string, std::string>> defines;
  bool fast_math = false;
  bool contract = true;  ///< A multiply and an add may fuse.
  bool single_precision_literals = false;
  bool check = false;
  bool debug = false;
  bool warns_of_unused_values = true;
  int standard = 17;
  /// Those that only one kind of compiler takes.
  std::vector<std::string> cuda_only;
  std::vector<std::string> opencl_only;
  std::vector<std::string> host_only;
};

/// Throws ArgumentError at an option that no back end knows.
CompilerOptions parse_options(const ProgramOptions& program);

}  // namespace kernsmith::source
