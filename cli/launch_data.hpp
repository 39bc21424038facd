#pragma once

#include "commands.hpp"
#include "parameter_value.hpp"

namespace kernsmith::cli {

/// The words of a command line that give a kernel its data.
struct DataWords {
  /// Throws UsageError. With `has_formulas`, the counts after `local:` are left to a Tunable.
  DataWords(const RunFlags& flags, bool has_formulas);

  LoadOptions load_options;
  std::map<std::string, std::string> given;
  std::map<std::string, TextureOptions> samplers;
};

/// A kernel of the program with its data on the device. The program's variables and references are set.
class LaunchData {
 public:
  LaunchData(const RunFlags& flags, const DataWords& words, Program source, const Device& device);
  LaunchData(const LaunchData&) = delete;
  LaunchData& operator=(const LaunchData&) = delete;

  /// Lets other builds of the source have the same variables and references.
  void share_globals(Tunable& tunable) const;
  /// The present content of an array, a texture or a variable.
  Array array(const std::string& name) const;

  /// May be replaced by another build of the source.
  Program program;
  const CompileReport report;
  const Kernel kernel;
  std::vector<Argument> arguments;

 private:
  std::map<std::string, ParameterValue> values_;
  std::map<std::string, Texture> textures_;
  std::vector<std::string> globals_;
};

}  // namespace kernsmith::cli
