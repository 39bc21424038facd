#include "solvers/neurons/model/on_host.hpp"

#include <cmath>
#include <numbers>

#include "base/errors.hpp"

namespace kernsmith::neurons {

HostFormulas::HostFormulas(const Leaves& leaves, const Terms& terms, const Owned& clock)
    : evaluator_(terms, Leaves::in(terms)) {
  const auto is_time = [&](Term part) { return part.op() == Op::Variable && leaves[part].kind == Leaf::Step; };
  // Before any network t is 0, whatever dt will be.
  for (const Term part : clock.dt > 0 ? Terms() : formula::parts_of(terms)) {
    const bool is_product = part.op() == Op::Multiply && (is_time(part[0]) || is_time(part[1]));
    Terms uses = terms;
    for (int i = 0; i < part.arity() && !is_product; ++i) uses.push_back(part[i]);
    for (const Term use : uses) {
      if (use.op() == Op::Variable && leaves[use].kind == Leaf::Dt)
        fail<ArgumentError>("dt is not known until a network is made");
    }
  }
  bool has_chance = false;
  for (const Term variable : Leaves::in(terms)) {
    const Leaf& leaf = leaves[variable];
    inputs_.push_back(
        {leaf.kind, leaf.role, leaf.kind == Leaf::Column ? leaf.members->columns.read(leaf.number).data() : nullptr});
    values_.push_back(leaf.kind == Leaf::Constant ? leaf.members->constants.at(leaf.name).value
                      : leaf.kind == Leaf::Dt     ? clock.dt
                                                  : double(clock.steps));
    has_chance |= leaf.kind >= Leaf::Uniform;
  }
  if (has_chance) random_.seed(next_key());
}

std::span<const double> HostFormulas::operator()(std::int64_t cell, std::int64_t source, std::int64_t synapse) {
  const std::array positions{cell, source, synapse};
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const auto& [kind, role, column] = inputs_[i];
    const std::int64_t position = positions[static_cast<std::size_t>(role)];
    if (kind == Leaf::Column) values_[i] = column[position];
    if (kind == Leaf::Index) values_[i] = double(position);
    if (kind >= Leaf::Uniform) values_[i] = uniform_from(random_);
    if (kind == Leaf::Normal)
      values_[i] = std::sqrt(-2 * std::log(values_[i])) * std::cos(2 * std::numbers::pi * uniform_from(random_));
  }
  return evaluator_(values_);
}

}  // namespace kernsmith::neurons
