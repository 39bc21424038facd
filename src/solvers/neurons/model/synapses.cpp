#include <algorithm>
#include <cmath>
#include <utility>

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "base/text.hpp"
#include "formula/lines.hpp"
#include "solvers/neurons/model/on_host.hpp"

namespace kernsmith::neurons {
namespace {

constexpr double most_synapses = INT32_MAX, most_pairs = 0x1p32;

std::shared_ptr<SynapsesState> checked_synapses(const Group& source, const Group& target,
                                                const SynapseOptions& options) {
  std::vector<Declaration> declarations = read_declarations(options.model);
  for (const Declaration& own : declarations) {
    if (own.kind == Declaration::Differential || own.is_held)
      fail<UnsupportedError>("synapses cannot have an equation that changes {} in time; put it in the target",
                             own.name);
    if (own.name == "delay" || state_of(target)->find(own.name) != nullptr)
      fail<ArgumentError>("the name {} is taken, by the synapses or their target", own.name);
  }
  if (state_of(source)->find(spiked_name) == nullptr)
    fail<ArgumentError>("{} has no threshold, and so no spikes", source.name());
  if (options.delay.value != 0) require_dimension(options.delay.dimension, time_dimension, "the delay");
  if (!(options.delay.value >= 0)) fail<ArgumentError>("the delay is {} s", options.delay.value);
  declarations.push_back({.name = "delay", .dimension = time_dimension, .is_constant = true});
  const auto synapses = std::make_shared<SynapsesState>(
      Members(options.name, std::move(declarations), options.constants, 0, true), source, target, options);
  Leaves leaves;
  Scope scope(leaves, *synapses);
  for (const Declaration& own : synapses->declarations) scope.name(own.name);
  formula::in_place("on_pre", [&] { scope.execute(options.on_pre); });
  return synapses;
}

void append_synapses(SynapsesState& all, const std::vector<std::int32_t>& sources,
                     const std::vector<std::int32_t>& targets) {
  const auto before = std::ssize(all.sources), after = before + std::ssize(sources);
  if (double(after) > most_synapses)
    fail<ArgumentError>("{} synapses are more than the 2^31 - 1 that one set may have", after);
  all.sources.reserve(after), all.targets.reserve(after);
  all.columns.resize(after);
  all.sources.insert(all.sources.end(), sources.begin(), sources.end());
  all.targets.insert(all.targets.end(), targets.begin(), targets.end());
  std::vector<double>& delays = all.columns.write(all.delay_column());
  std::fill(delays.begin() + before, delays.end(), all.options.delay.value);
}

// With one probability for all pairs, only those that chance picks are looked at.
class Connector {
 public:
  Connector(SynapsesState& all, const ConnectionRule& rule) : all_(all), scope_(leaves_, all) {
    const Term one = leaves_.graph.constant(1);
    condition_ = rule.condition.empty() ? one : scope_.read(rule.condition, true).as_truth("the choice of pairs");
    chance_ = rule.p.empty() ? one : scope_.read(rule.p, true).as({}, "the probability");
    if (!rule.j.empty()) target_ = scope_.read(rule.j, true).as({}, "the target");
    for (const Term variable : Leaves::in({condition_, chance_, target_})) {
      if (leaves_[variable].kind == Leaf::Column && leaves_[variable].role == Role::Synapse)
        fail<ArgumentError>("a rule for connecting cannot use the variables of synapses that are yet to be made");
    }
    for (const Term variable : Leaves::in({target_})) {
      if (leaves_[variable].kind <= Leaf::Index && leaves_[variable].role == Role::Cell)
        fail<ArgumentError>("the formula for the target cannot use the target");
    }
    if (std::ranges::all_of(Leaves::in({chance_}), [&](Term x) { return leaves_[x].kind == Leaf::Constant; }))
      density_ = HostFormulas(leaves_, {std::exchange(chance_, one)}, all)(0)[0];
    if (!(density_ >= 0 && density_ <= 1)) fail<ArgumentError>("the probability is {}", density_);
  }

  void connect() {
    const std::int64_t width = target_ ? 1 : all_.target.size(), count = all_.target.size();
    const std::int64_t pairs = all_.source.size() * width;
    if (double(pairs) * density_ > (condition_.is(1) && chance_.is(1) ? most_synapses : most_pairs)) {
      fail<ArgumentError>("{:.3g} pairs are too many; give a lower probability, a formula for the target, or lists",
                          double(pairs) * density_);
    }
    HostFormulas judge(leaves_, {condition_, chance_}, all_), aim(leaves_, {target_ ? target_ : condition_}, all_);
    const bool can_judge_any = std::ranges::none_of(Leaves::in({condition_, chance_}), [&](Term x) {
      return leaves_[x].kind == Leaf::Column && leaves_[x].role == Role::Cell;
    });
    std::mt19937_64 random(next_key());
    std::vector<std::int32_t> sources, targets;
    const double rate = -std::log1p(-density_);
    for (std::int64_t pair = 0; density_ > 0; ++pair) {
      if (density_ < 1) pair += static_cast<std::int64_t>(std::min(-std::log(uniform_from(random)) / rate, 0x1p61));
      if (pair >= pairs) break;
      const std::int64_t source = all_.source.first() + pair / width;
      const double j = target_ ? aim(all_.target.first(), source)[0] : double(pair % width);
      if (!(j >= 0 && j < double(count) && j == std::floor(j))) {
        if (can_judge_any && std::abs(j) < 0x1p53 && judge(all_.target.first() + std::llround(j), source)[0] == 0)
          continue;
        fail<ArgumentError>("for i = {} the target is {}, which is none of the {} cells; a condition can leave it out",
                            pair, j, count);
      }
      const std::int64_t target = all_.target.first() + static_cast<std::int64_t>(j);
      const std::span<const double> verdict = judge(target, source);
      if (verdict[0] != 0 && std::isnan(verdict[1])) fail<ArgumentError>("a probability is NaN");
      if (verdict[0] == 0 || (verdict[1] < 1 && uniform_from(random) >= verdict[1])) continue;
      sources.push_back(static_cast<std::int32_t>(source)), targets.push_back(static_cast<std::int32_t>(target));
    }
    append_synapses(all_, sources, targets);
  }

 private:
  SynapsesState& all_;
  Leaves leaves_;
  Scope scope_;
  Term condition_, chance_, target_;
  double density_ = 1;
};

std::vector<std::int32_t> in_whole_group(const std::vector<std::int64_t>& cells, const Group& group) {
  std::vector<std::int32_t> numbers;
  const std::int64_t size = group.size();
  for (const std::int64_t cell : cells) {
    if (cell < 0 || cell >= size)
      fail<ArgumentError>("there is no cell {} among the {} of {}", cell, size, group.name());
    numbers.push_back(static_cast<std::int32_t>(cell + group.first()));
  }
  return numbers;
}

std::vector<std::int64_t> in_slice(const std::vector<std::int32_t>& cells, const Group& group) {
  std::vector<std::int64_t> numbers(cells.size());
  std::ranges::transform(cells, numbers.begin(), [&](std::int32_t cell) { return cell - group.first(); });
  return numbers;
}

}  // namespace

Synapses::Synapses(const Group& source, const Group& target, const SynapseOptions& options) : Variables(nullptr) {
  const auto turn = take_turn();
  formula::in_place(printable(options.name), [&] { members_ = checked_synapses(source, target, options); });
}

void Synapses::connect(const ConnectionRule& rule) const {
  const auto turn = take_turn();
  formula::in_place(name(), [&] { Connector(*state(), rule).connect(); });
}

void Synapses::connect(const std::vector<std::int64_t>& sources, const std::vector<std::int64_t>& targets) const {
  const auto turn = take_turn();
  if (sources.size() != targets.size())
    fail<ArgumentError>("there are {} sources for {} targets", sources.size(), targets.size());
  append_synapses(*state(), in_whole_group(sources, state()->source), in_whole_group(targets, state()->target));
}

const Group& Synapses::source() const { return state()->source; }
const Group& Synapses::target() const { return state()->target; }

std::vector<std::int64_t> Synapses::sources() const {
  const auto turn = take_turn();
  return in_slice(state()->sources, state()->source);
}

std::vector<std::int64_t> Synapses::targets() const {
  const auto turn = take_turn();
  return in_slice(state()->targets, state()->target);
}

std::shared_ptr<SynapsesState> Synapses::state() const { return std::static_pointer_cast<SynapsesState>(members_); }

}  // namespace kernsmith::neurons
