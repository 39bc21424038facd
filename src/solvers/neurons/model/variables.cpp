#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/neurons/model/on_host.hpp"

namespace kernsmith::neurons {
namespace {

// The results of `terms` for the members from `first` on.
void for_members(const Scope& scope, const Terms& terms, std::int64_t first, std::int64_t count,
                 const std::function<void(std::int64_t, std::span<const double>)>& take) {
  HostFormulas formulas(scope.leaves(), terms, scope.members());
  const auto* synapses = scope.members().are_synapses ? static_cast<const SynapsesState*>(&scope.members()) : nullptr;
  for (std::int64_t k = 0; k < count; ++k)
    take(k, synapses != nullptr ? formulas(synapses->targets[k], synapses->sources[k], k) : formulas(first + k));
}

// A slice numbers its members from 0.
Words words_of_slice(Scope& scope, std::int64_t first, std::int64_t size) {
  Words words = scope.words(true);
  words.name = [&scope, first, size](const std::string& word) -> std::optional<Typed> {
    if (word == "N" && !scope.members().are_synapses) return Typed{scope.leaves().graph.constant(double(size))};
    return word == "i" ? Typed{scope.name(word)->term - double(first)} : scope.name(word);
  };
  return words;
}

double stored_value(const Declaration* own, const std::string& name, double value) {
  if (std::isnan(value)) fail<ArgumentError>("a value for {} is NaN", name);
  if (own == nullptr || own->type == Declaration::Real) return value;
  return own->type == Declaration::Integer ? std::trunc(value) : value != 0;
}

}  // namespace

std::unique_lock<std::recursive_mutex> take_turn() {
  static std::recursive_mutex mutex;
  return std::unique_lock(mutex);
}

Members::Members(std::string_view title, std::vector<Declaration> declared, Constants given, std::int64_t size,
                 bool synapses)
    : name(printable(title)), declarations(std::move(declared)), constants(std::move(given)), are_synapses(synapses) {
  const auto rest = std::ranges::stable_partition(declarations, &Declaration::has_column);
  columns = Columns(declarations.size() - rest.size(), size);
  for (const Declaration& own : declarations) {
    if (constants.contains(own.name))
      fail<ArgumentError>("{} is a variable of the model, and also a constant", own.name);
    if (own.is_shared && own.kind == Declaration::Parameter) constants[own.name] = {0, own.dimension};
  }
}

const Declaration* Members::find(std::string_view variable) const {
  const auto found = std::ranges::find(declarations, variable, &Declaration::name);
  return found == declarations.end() ? nullptr : &*found;
}

std::int64_t Variables::size() const {
  const auto turn = take_turn();
  return count_.value_or(members_->columns.length());
}

const std::string& Variables::name() const { return members_->name; }

std::map<std::string, Dimension> Variables::variables() const {
  const auto turn = take_turn();
  std::map<std::string, Dimension> all;
  for (const Declaration& own : members_->declarations) {
    if (own.name == since_name) all["lastspike"] = time_dimension;
    if (own.name == resting_name) all["not_refractory"] = {};
    if (!own.name.starts_with('_')) all[own.name] = own.dimension;
  }
  for (const auto& [name, quantity] : members_->constants) all[name] = quantity.dimension;
  return all;
}

Dimension Variables::dimension_of(const std::string& name) const {
  const std::map<std::string, Dimension> all = variables();
  if (const auto found = all.find(name); found != all.end()) return found->second;
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const auto& [known, dimension] : all) names.push_back(known);
  names.resize(std::min<std::size_t>(names.size(), 40));
  fail<ArgumentError>("{} has no variable '{:.60}'; it has {}", members_->name, printable(name), join(names, ", "));
}

void Variables::define(const std::string& name, const Quantity& value) const {
  const auto turn = take_turn();
  if (members_->find(name) != nullptr) fail<ArgumentError>("{} is a variable of the model, and no constant", name);
  Quantity& known = members_->constants.try_emplace(name, value).first->second;
  if (value.value != 0) require_dimension(value.dimension, known.dimension, "the new value of " + printable(name));
  known.value = value.value;
}

std::vector<double> Variables::get(const std::string& name) const {
  const auto turn = take_turn();
  dimension_of(name);
  if (members_->constants.contains(name)) return {members_->constants.at(name).value};
  if (const Declaration* own = members_->find(name); own != nullptr && own->has_column()) {
    const auto start = members_->columns.read(members_->column_of(*own)).begin() + first_;
    return {start, start + size()};
  }
  Leaves leaves;
  Scope scope(leaves, *members_);
  std::vector<double> values(size(), long_ago);
  if (name == "lastspike" && members_->owner == 0) return values;
  for_members(scope, {scope.name(name)->term}, first_, size(),
              [&](std::int64_t k, auto results) { values[k] = results[0]; });
  return values;
}

std::vector<std::int64_t> Variables::where(const std::string& condition) const {
  const auto turn = take_turn();
  Leaves leaves;
  Scope scope(leaves, *members_);
  std::vector<std::int64_t> chosen;
  const Term holds = typed_of(condition, words_of_slice(scope, first_, size())).as_truth("the choice");
  for_members(scope, {holds}, first_, size(), [&](std::int64_t k, auto results) {
    if (results[0] != 0) chosen.push_back(k);
  });
  return chosen;
}

void Variables::set(const std::string& name, const std::vector<double>& values) const {
  const auto turn = take_turn();
  dimension_of(name);
  const Declaration* own = members_->find(name);
  if (const auto constant = members_->constants.find(name); constant != members_->constants.end()) {
    if (values.size() != 1 || size() != members_->columns.length())
      fail<ArgumentError>("{} has one value for all of {}; declare it in the equations to give each its own", name,
                          members_->name);
    constant->second.value = stored_value(own, name, values[0]);
    return;
  }
  if (own == nullptr || own->kind == Declaration::Subexpression)
    fail<ArgumentError>("{} is worked out, and cannot be set", name);
  if (members_->are_synapses && size() == 0)
    fail<ArgumentError>("{} has no synapses to set; connect them first", members_->name);
  if (values.size() != 1 && std::ssize(values) != size())
    fail<ArgumentError>("there are {} values for {}, which has {}", values.size(), name, size());
  for (const double value : values) {
    stored_value(own, name, value);
    if (members_->are_synapses && name == "delay" && value < 0) fail<ArgumentError>("a delay is negative: {} s", value);
  }
  std::vector<double>& column = members_->columns.write(members_->column_of(*own));
  for (std::int64_t k = 0, count = size(); k < count; ++k)
    column[first_ + k] = stored_value(own, name, values[values.size() == 1 ? 0 : k]);
}

void Variables::set(const std::string& name, const std::string& formula, const std::string& condition) const {
  const auto turn = take_turn();
  const Dimension dimension = dimension_of(name);
  if (members_->constants.contains(name)) {
    if (!condition.empty()) fail<ArgumentError>("{} has one value for all, and takes no condition", name);
    const Quantity value = quantity_of(formula, members_->constants);
    if (value.value != 0) require_dimension(value.dimension, dimension, "the value for " + name);
    return set(name, std::vector{value.value});
  }
  Leaves leaves;
  Scope scope(leaves, *members_);
  const Words words = words_of_slice(scope, first_, size());
  Term value = typed_of(formula, words).as(dimension, "the value for " + name);
  if (!condition.empty())
    value = select(typed_of(condition, words).as_truth("the choice"), value, scope.name(name)->term);
  std::vector<double> values(value.is_constant() ? 1 : size());
  for_members(scope, {value}, first_, std::min(size(), std::ssize(values)),
              [&](std::int64_t k, auto results) { values[k] = results[0]; });
  set(name, values);
}

}  // namespace kernsmith::neurons
