#pragma once

#include <kernsmith/internals.hpp>
#include <kernsmith/solvers/neurons/quantity.hpp>
#include <memory>
#include <optional>

/// Neurons from Brian 2's equations. The classes are handles, and safe from several threads, which take turns. Numbers
/// are in SI units. A mistake in a formula or its units is an ArgumentError, and a part of Brian that is not simulated
/// an UnsupportedError.
namespace kernsmith::neurons {

namespace detail {
struct Members;
struct GroupState;
}  // namespace detail

/// The variables of cells, or of synapses.
class Variables {
 public:
  std::int64_t size() const;
  const std::string& name() const;
  /// What `get` takes, with the dimension of each.
  std::map<std::string, Dimension> variables() const;
  Dimension dimension_of(const std::string& name) const;

  /// Of a variable or a subexpression, one for each member; or the one value of a constant.
  std::vector<double> get(const std::string& name) const;
  /// The members for which it holds.
  std::vector<std::int64_t> where(const std::string& condition) const;
  /// One value for each member, or one for all. A constant can be set too.
  void set(const std::string& name, const std::vector<double>& values) const;
  void set(const std::string& name, double value) const { set(name, std::vector{value}); }
  /// From a formula such as "Vr + rand() * 5*mV", for the members where `condition` holds, if there is one.
  void set(const std::string& name, const std::string& formula, const std::string& condition = {}) const;
  /// Adds a constant for later formulas, or changes one without changing its dimension.
  void define(const std::string& name, const Quantity& value) const;

 protected:
  explicit Variables(std::shared_ptr<detail::Members> members) : members_(std::move(members)) {}

  std::shared_ptr<detail::Members> members_;
  std::int64_t first_ = 0;
  std::optional<std::int64_t> count_;  ///< Of a slice.
};

struct GroupOptions {
  std::string threshold = {};
  std::string reset = {};
  /// A duration, or a condition that keeps a cell refractory after a spike.
  std::string refractory = {};
  /// exact, euler, rk2, rk4, exponential_euler or heun. By default the first of exact, euler and heun that applies.
  std::string method = {};
  Constants constants = {};
  std::string name = "group";
};

/// Up to 2^30 cells with the same equations. All variables start at 0.
class Group : public Variables {
 public:
  Group(std::int64_t size, const std::string& equations, const GroupOptions& options = {});

  /// The cells from `first` up to `stop`, which it numbers from 0.
  Group slice(std::int64_t first, std::int64_t stop) const;
  /// Where its first cell lies in the whole group.
  std::int64_t first() const { return first_; }
  const std::string& method() const;

 private:
  friend struct kernsmith::detail::Internals;
  std::shared_ptr<detail::GroupState> state() const;
};

}  // namespace kernsmith::neurons
