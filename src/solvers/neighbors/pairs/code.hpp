#pragma once

#include <kernsmith/solvers/neighbors/pair_sum.hpp>
#include <set>

namespace kernsmith::neighbors::detail {

/// A user's pair sum, read and rewritten for kernels/pairs.cu.j2.
struct PairCode {
  struct Parameter {
    std::string name;
    std::string declaration;
    std::string type;  ///< Of its elements, without `const`.
    bool is_pointer = false;
    bool is_written = false;  ///< It is a pointer without `const`.
    bool at_i = false;        ///< It is used as x[i].
    bool at_j = false;
    bool elsewhere = false;       ///< It is also used in other ways.
    bool is_for_queries = false;  ///< It is used as x[i] or &x[i].
    bool is_for_sources = false;

    /// Whether x[i] is a register.
    bool is_held() const { return at_i && !(is_written && elsewhere); }
  };

  /// Throws CompileError.
  PairCode(const std::string& parameter_list, const std::string& pair_code, const PairSumOptions& options);

  std::string name;
  std::vector<Parameter> parameters;
  /// Each starts with a #line that names it.
  std::string preamble;
  std::string before;
  std::string pair;
  std::string after;
  /// The names that the user has taken, and those that the statements use.
  std::set<std::string, std::less<>> taken;
  std::set<std::string, std::less<>> used;
  /// The functions whose last argument is one name.
  std::set<std::string, std::less<>> called;
};

}  // namespace kernsmith::neighbors::detail
