#pragma once

#include "formula/rewrite.hpp"
#include "solvers/neurons/language/typed.hpp"
#include "solvers/neurons/model/members.hpp"

namespace kernsmith::neurons {

/// Whose variable is meant: that of the cell at hand, which is a synapse's target, its source's, or its own.
enum class Role { Cell, Source, Synapse };

/// What a variable of a graph stands for.
struct Leaf {
  enum Kind { Column, Index, Constant, Step, Dt, Uniform, Normal };

  Kind kind;
  Role role = Role::Cell;
  Members* members = nullptr;
  std::size_t number = 0;  ///< Of the column, or the random number.
  std::string name = {};   ///< Of the constant.

  auto operator<=>(const Leaf&) const = default;
};

/// A graph whose variables are leaves.
class Leaves {
 public:
  Term term(const Leaf& leaf);
  Term random(bool is_normal, Role role) {
    return term({is_normal ? Leaf::Normal : Leaf::Uniform, role, nullptr, randoms_++});
  }
  const Leaf& operator[](Term variable) const { return meanings_.at(variable); }
  /// The variables of `terms`.
  static Terms in(const Terms& terms);

  formula::Graph graph;

 private:
  std::map<Leaf, Term> terms_;
  std::map<Term, Leaf> meanings_;
  std::size_t randoms_ = 0;
};

/// Gives the names in the formulas of a group or of synapses their terms.
class Scope {
 public:
  Scope(Leaves& leaves, Members& members, Role role = Role::Cell);

  Leaves& leaves() const { return leaves_; }
  Members& members() const { return members_; }
  /// Of synapses.
  Scope& target() const { return *target_; }

  std::optional<Typed> name(const std::string& word);
  /// With random numbers or without.
  Words words(bool has_chance);
  Typed read(std::string_view text, bool has_chance) { return typed_of(text, words(has_chance)); }
  Term column(std::string_view variable) const;
  Term dt() const { return leaves_.term({Leaf::Dt}); }
  Term step() const { return leaves_.term({Leaf::Step}); }
  /// The formula of a subexpression, even if it is held. Throws ArgumentError if its unit is not as declared.
  Term meaning(const Declaration& declaration);

  /// What the statements leave in the columns that they assign.
  formula::Bindings execute(std::string_view statements);

 private:
  std::optional<Typed> declared(const std::string& word);
  std::optional<Typed> about_ends(const std::string& word);
  void assign(const std::string& word, const Typed& value, formula::Bindings& state);

  Leaves& leaves_;
  Members& members_;
  Role role_;
  std::unique_ptr<Scope> source_, target_;
  std::map<std::string, Term> subexpressions_;  ///< Empty while one is being read.
  int depth_ = 0;
  int height_ = 0;
};

}  // namespace kernsmith::neurons
