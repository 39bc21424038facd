#pragma once

#include "solvers/spiking/lower/draft.hpp"

namespace kernsmith::spiking {

/// A matrix in the arena.
struct Place {
  Address at = ks_zero;
  int row_stride = 0;
  int column_stride = 1;

  Strided row(std::int64_t index) const { return {at + static_cast<int>(index) * row_stride, column_stride}; }
  Place transpose() const { return {at, column_stride, row_stride}; }
};

/// What the signals hold, while the operators are gone through in order.
///
/// Most variables of a model only pass weighted sums on, from neurons and filters to others. Such a one is folded: its
/// elements are known as forms, which go into the records of its readers, and no launch computes it. Forms are worked
/// out into the variable's home only where they grow too wide, or where a reader needs memory.
class Values {
 public:
  /// Gives the variables their homes.
  explicit Values(Draft& draft);

  bool is_constant(const Signal& signal) const { return draft_.model.storages()[signal.storage].is_constant; }
  const std::vector<double>& constants(const Signal& signal) const {
    return *draft_.model.storages()[signal.storage].values;
  }
  bool is_folded(std::int64_t storage) const { return modes_[storage] == Mode::Folded; }
  /// Whether what is written to it stays forms for now.
  bool defers(const Signal& target, bool increments) const {
    return is_folded(target.storage) || (increments && modes_[target.storage] == Mode::Gathered);
  }
  /// Where a variable lies, whether or not it is up to date there.
  Place home(const Signal& signal) const;

  /// For weighted sums that use each element `repeats` times.
  Forms forms(const Signal& signal, double repeats = 1);
  /// For a job of sums.
  Input wide_input(const Signal& signal);
  /// For any record.
  Input input(const Signal& signal);
  /// In memory, at even distances.
  Strided vector(const Signal& signal);
  Address contiguous(const Signal& signal);
  Place matrix(const Signal& signal);

  /// Sets the target or adds to it; an update goes to its own stage.
  void write(const Signal& target, Input input, Access access);
  /// The same for some elements, which may repeat.
  void write(const Signal& target, std::span<const std::int64_t> elements, Forms forms, Access access);
  /// From here on a storage is in its home.
  void unfold(std::int64_t storage);

  /// Whether it reads memory of a storage that has this flag.
  bool reads(const Input& input, bool Usage::* flag) const;
  /// Where a filter leaves its old output for the witness, or ks_zero.
  Address shadow(const Signal& output);

  /// Ends the first stage, and adds the jobs of the witness.
  void finish();

 private:
  /// The increments of a gathered variable wait until it is read, and then are one job and not a chain of them.
  enum class Mode { Plain, Gathered, Folded };

  std::int64_t storage_at(Address address) const;
  Address literal(std::int64_t storage);
  Signal whole(std::int64_t storage) const;
  std::size_t width(const Signal& signal);
  /// Brings its elements to their home.
  void settle(const Signal& signal, Stage stage = Stage::Main);
  bool has_forms(const Signal& signal);

  Draft& draft_;
  std::vector<Mode> modes_;
  std::vector<Forms> forms_;
  std::vector<std::pair<Address, std::int64_t>> variables_;
  std::map<std::int64_t, Address> literals_;
  std::map<std::int64_t, Address> shadows_;
};

/// The stride of its elements, taken row after row, if they have one.
std::optional<int> stride_of(const Signal& signal);

}  // namespace kernsmith::spiking
