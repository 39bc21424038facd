#pragma once

#include <kernsmith/solvers/neighbors/index.hpp>
#include <kernsmith/value.hpp>

namespace kernsmith::neighbors {

namespace detail {
struct PairSumState;
}

struct PairSumOptions {
  /// Statements for each particle i, before and after its pairs. The variables of `before` last until `after`.
  std::string before = {};
  std::string after = {};
  /// Functions, types, macros and includes for the code.
  std::string preamble = {};
  /// Each becomes a macro.
  Values values = {};
  std::vector<std::string> include_dirs = {};
  bool fast_math = false;
  /// What messages and profiles call it: letters, digits and underscores.
  std::string name = {};
};

/// A handle to statements of CUDA C that run for each particle `i` and each of its neighbors `j`, inside the search:
///
///     PairSum density("const real* m, real* rho", "rho[i] += m[j] * cubic_spline(r, h_ij);");
///     density(index, m, rho);
///
/// They see `dx`, `dy` and `dz` from j to i, the distance `r` and its square `r2`, `h_i`, `h_j` and their mean `h_ij`,
/// the points' type `real`, and SPH's smoothing kernels. An element `x[j]` has its value from before the call.
/// It compiles at its first call on a device, and can be recorded in a plan. Safe from several threads.
class PairSum {
 public:
  /// `parameters` is a C parameter list. Throws CompileError for code that would race, such as a write to `x[j]`.
  PairSum(const std::string& parameters, const std::string& pair, const PairSumOptions& options = {});

  /// j is a particle of `set`, and i one of `queries`. Arguments are checked as a kernel's are, and so is the length of
  /// an array that is used as `x[i]` or `x[j]`.
  void launch(const Index& set, const Queries& queries, std::span<const Argument> arguments) const;

  template <class... Args>
  void operator()(const Index& set, const Args&... args) const {
    launch(set, {}, std::array<Argument, sizeof...(Args)>{Argument(args)...});
  }
  template <class... Args>
  void between(const Index& set, const Queries& queries, const Args&... args) const {
    launch(set, queries, std::array<Argument, sizeof...(Args)>{Argument(args)...});
  }

 private:
  std::shared_ptr<detail::PairSumState> state_;
};

}  // namespace kernsmith::neighbors
