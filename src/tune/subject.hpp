#pragma once

#include <kernsmith/tuner.hpp>

/// What a tuning is for: a source, a device and a size.
namespace kernsmith::detail {

ProgramOptions options_with(const Tunable& tunable, const Values& values);
/// Gives the program the variables and references of `tunable`.
void set_globals(const Program& program, const Tunable& tunable, const Device& device);

/// What can be told of a kernel without compiling it.
struct Outline {
  std::string kernel;
  std::vector<std::string> parameters;
  std::vector<std::string> variables;
  /// Of the source, its headers, the options and the fixed values, wherever the files lie. Stored files hold it, so
  /// what goes into it must never change.
  std::string fingerprint;
  std::vector<std::string> unused_values;  ///< Named neither in the source nor in the geometry.
};

/// Throws TemplateError, CompileError, and ArgumentError if the kernel is missing or not named.
Outline outline_of(const Tunable& tunable, const Values& values);

/// The same for all devices of one model.
std::string device_key(const Device& device);

/// An array's type and shape, or an integer.
struct SizeEntry {
  std::string name;
  std::string dtype;  ///< Empty for an integer, which is the only extent.
  Shape extents;

  auto operator<=>(const SizeEntry&) const = default;
};
using ProblemSize = std::vector<SizeEntry>;

/// Throws ArgumentError if the count of the arguments is wrong.
ProblemSize size_of_problem(const Outline& outline, std::span<const Argument> arguments);
Values integers_of(const ProblemSize& size);
/// 0 for equal sizes, and more with each factor between them.
double distance(const ProblemSize& a, const ProblemSize& b);
/// The entries of `size` that `other` does not have, such as "x float32 (512,), n=512".
std::string describe_difference(const ProblemSize& size, const ProblemSize& other);

}  // namespace kernsmith::detail
