#pragma once

#include "solvers/spiking/lower/step.hpp"

namespace kernsmith::spiking {

struct Term {
  Address source;
  double weight;

  bool operator==(const Term&) const = default;
};

/// A number as a weighted sum of others. A constant is a weight on the arena's 1.
using Form = std::vector<Term>;
using Forms = std::vector<Form>;

/// A record reads forms of up to so many terms for each of its elements. A wider one gets a record of its own.
constexpr std::size_t narrow_width = 8;

/// Sorts the terms, joins those of one source, and drops those of no weight.
void simplify(Form& form);
Forms forms_of(Strided memory, std::int64_t count);
/// The memory that the forms merely repeat, if there is such.
std::optional<Strided> alias_of(std::span<const Form> forms);

/// Numbers to read: one form for each, or else memory.
struct Input {
  std::int64_t count = 0;
  Strided memory = {};
  Forms forms = {};

  static Input of(Forms forms) { return {std::ssize(forms), {}, std::move(forms)}; }
};

/// A job of sums: the target is set to the input times the factor, or gets that added.
struct Sum {
  std::int64_t storage;  ///< What is blamed for a result that is not finite.
  Strided target;
  bool increments = false;
  Strided factor = {ks_one, 0};
  int target_slot = 0;
  int input_slot = 0;
};

/// Jobs count as running in this order, and within a stage as they were added. All that updates comes late, so that a
/// form means the same throughout the first stage.
enum class Stage { Main, Learning, Updates, Samples, Witness };

/// A step while it is being made.
struct Draft {
  const Model& model;
  Target target;
  Tables& tables;
  Step step = {};
  std::array<std::vector<Job>, 5> stages = {};

  void add(Stage stage, Job job);
  /// For a kernel that also takes single elements.
  template <class Record>
  void add_record(Job& job, const Record& record) const {
    (target.has_teams && record.count == 1 ? job.singles : job.teams).add(record);
  }

  /// Some of an input, for a record of this job.
  ks_operand operand(Job& job, const Input& input, std::int64_t first, int count);

  /// Where the part of a variable lies that single precision lacks.
  Address low_of(std::int64_t storage);

  void add_sums(Job& job, const Sum& sum, const Input& input);
  void add_sums(Stage stage, const Sum& sum, const Input& input);
  /// The same for targets at any rising addresses.
  void scatter(Stage stage, std::int64_t storage, std::span<const Address> targets, Forms forms, bool increments);
  /// Works the input out in the first stage, into new memory.
  Strided evaluate(std::int64_t storage, const Input& input);
};

inline int blame_of(std::int64_t storage) { return static_cast<int>(storage) + 1; }

}  // namespace kernsmith::spiking
