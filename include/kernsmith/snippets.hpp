#pragma once

#include <kernsmith/array.hpp>
#include <kernsmith/program.hpp>

/// Kernels from a line of CUDA C. Each is a handle, compiles at its first call on a device, and runs on the default
/// queue of the device that its arrays are on. Arguments are checked as a kernel's are.
///
/// `parameters` is a C parameter list. The code sees those, the index `i`, and the number of elements `n`. That is the
/// size of the arrays that it uses only as `x[i]`, which must agree; if there are none, that of the first array.
namespace kernsmith {

namespace detail {
class Snippet;
struct FoldingSnippet;
}  // namespace detail

struct SnippetOptions {
  /// What messages call the kernel: letters, digits and underscores.
  std::string name = {};
  /// Functions, types, macros and includes for the code.
  std::string preamble = {};
  /// These are as in ProgramOptions, and apply to all the text.
  Values values = {};
  std::vector<std::string> include_dirs = {};
  std::vector<std::string> options = {};
  bool fast_math = false;
  Language language = Language::Cuda;  ///< OpenCL C is for Elementwise only.
  bool check = false;
  bool debug = false;
};

/// Runs statements for each `i`, as in `Elementwise("float a, const float* x, float* y", "y[i] += a * x[i]")`.
class Elementwise {
 public:
  /// These constructors throw TemplateError, and CompileError for a parameter list that cannot be read.
  Elementwise(const std::string& parameters, const std::string& statements, const SnippetOptions& options = {});

  /// With a `count`, only the first that many elements are visited.
  void launch(std::span<const Argument> arguments, std::optional<std::int64_t> count = {}) const;

  template <class... Args>
  void operator()(const Args&... args) const {
    launch(std::array<Argument, sizeof...(Args)>{Argument(args)...});
  }

  /// Its one kernel takes the parameters and then `n`.
  const Program& program() const { return program_; }

 private:
  std::shared_ptr<const detail::Snippet> snippet_;
  Program program_;
};

/// How a Reduction or a Scan folds. All three are expressions, and only `map` sees the parameters.
struct Folding {
  DType dtype = DType::Float32;  ///< Of the values, and of the result.
  std::string map = {};          ///< The value of element `i`. A Scan may work it out twice.
  std::string combine = {};      ///< Of two values, `a` the earlier. It must be associative. By default their sum.
  std::string neutral = {};      ///< The value that changes no other. Needed with `combine`.
  /// In place of `dtype`, a C type such as a struct of the preamble; for a Scan of at most 32 bytes. The result then
  /// has a last axis for the bytes of a struct or the lanes of a vector.
  std::string type = {};
};

/// Folds all elements into an array without axes. `combine` must also be commutative.
class Reduction {
 public:
  Reduction(const std::string& parameters, const Folding& folding, const SnippetOptions& options = {});

  Array launch(std::span<const Argument> arguments, std::optional<std::int64_t> count = {}) const;

  template <class... Args>
  Array operator()(const Args&... args) const {
    return launch(std::array<Argument, sizeof...(Args)>{Argument(args)...});
  }

 private:
  std::shared_ptr<detail::FoldingSnippet> state_;
};

/// Gives a 1-D array of the running totals.
class Scan {
 public:
  Scan(const std::string& parameters, const Folding& folding, const SnippetOptions& options = {});

  /// If `exclusive`, each element is left out of its own total, and the first total is the neutral value.
  Array launch(std::span<const Argument> arguments, bool exclusive = false,
               std::optional<std::int64_t> count = {}) const;

  template <class... Args>
  Array operator()(const Args&... args) const {
    return launch(std::array<Argument, sizeof...(Args)>{Argument(args)...});
  }
  template <class... Args>
  Array exclusive(const Args&... args) const {
    return launch(std::array<Argument, sizeof...(Args)>{Argument(args)...}, true);
  }

 private:
  std::shared_ptr<detail::FoldingSnippet> state_;
};

}  // namespace kernsmith
