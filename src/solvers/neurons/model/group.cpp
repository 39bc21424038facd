#include "base/errors.hpp"
#include "base/text.hpp"
#include "formula/lines.hpp"
#include "solvers/neurons/code/dynamics.hpp"

namespace kernsmith::neurons {
namespace {

std::shared_ptr<GroupState> checked_group(std::int64_t size, const std::string& equations,
                                          const GroupOptions& options) {
  if (size < 1 || size > 1 << 30) fail<ArgumentError>("a group has from 1 to 2^30 cells, not {}", size);
  const bool spikes = !trim(options.threshold).empty(), rests = !trim(options.refractory).empty();
  if (!spikes && (rests || !trim(options.reset).empty()))
    fail<ArgumentError>("a reset or refractoriness needs a threshold");
  std::vector<Declaration> declarations = read_declarations(equations);
  if (spikes) declarations.push_back({std::string(spiked_name)});
  if (rests) declarations.insert(declarations.end(), {{std::string(since_name)}, {std::string(resting_name)}});
  auto group = std::make_shared<GroupState>(options.name, std::move(declarations), options.constants, size, false);
  group->options = options;
  Leaves leaves;
  Scope scope(leaves, *group);
  group->options.method = Dynamics(scope, options).method;
  return group;
}

}  // namespace

Group::Group(std::int64_t size, const std::string& equations, const GroupOptions& options) : Variables(nullptr) {
  formula::in_place(printable(options.name), [&] { members_ = checked_group(size, equations, options); });
}

Group Group::slice(std::int64_t first, std::int64_t stop) const {
  if (first < 0 || stop <= first || stop > size())
    fail<ArgumentError>("the cells from {} up to {} are not among the {} of {}", first, stop, size(), name());
  Group part = *this;
  part.first_ += first, part.count_ = stop - first;
  return part;
}

const std::string& Group::method() const { return state()->options.method; }

std::shared_ptr<GroupState> Group::state() const { return std::static_pointer_cast<GroupState>(members_); }

}  // namespace kernsmith::neurons
