#pragma once

#include "tune/formulas.hpp"

namespace kernsmith::detail {

/// The combinations of the open values. They are numbered with the last value fastest.
class Space {
 public:
  /// Throws ArgumentError.
  Space(const Tunable& tunable, const TuneOptions& options);

  Values values(std::size_t number) const;
  std::optional<std::size_t> number_of(const Values& values) const;
  /// Which choice of each open value.
  std::vector<std::size_t> choices(std::size_t number) const;

  /// Those that satisfy the conditions. `integers` are the kernel's arguments.
  std::vector<std::size_t> candidates(const Values& integers) const;

  /// Calls `attempt` with the reference, or else with the first candidate and then others from all over, until one
  /// call throws no TemplateError or CompileError. Conditions on the kernel's arguments are passed over.
  void try_some(const std::function<void(const Values&)>& attempt) const;

  /// The named reference, with the first choice for each value that it leaves out.
  Values reference() const;

 private:
  bool satisfies(std::size_t number, const Values& integers, const std::vector<Formula>& conditions) const;

  const Values& fixed_;
  const TuneOptions& options_;
  std::vector<Formula> conditions_;
  std::size_t size_ = 1;
};

}  // namespace kernsmith::detail
