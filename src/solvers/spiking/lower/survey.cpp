#include "solvers/spiking/lower/survey.hpp"

#include <algorithm>

#include "solvers/spiking/model/accesses.hpp"
#include "solvers/spiking/model/neuron_types.hpp"

namespace kernsmith::spiking {
namespace {

template <class... Kinds>
bool is_one_of(const Operator& operation) {
  return (std::holds_alternative<Kinds>(operation) || ...);
}

bool writes_in_place(const Operator& operation) {
  const auto* noise = std::get_if<Noise>(&operation);
  return is_one_of<Neurons, LinearFilter, FirFilter>(operation) || (noise && !noise->seed);
}

void mark_set(const Model& model, const Operator& operation, const Signal& signal, Usage& usage,
              std::vector<bool>& is_set) {
  usage.is_any_set = true;
  const auto* copy = std::get_if<Copy>(&operation);
  const bool is_indexed = copy && !copy->target_indices.empty();
  if (!is_indexed && is_whole(model, signal)) {
    usage.is_all_set = true;
    return;
  }
  is_set.resize(model.storages()[signal.storage].size);
  const std::int64_t count = is_indexed ? std::ssize(copy->target_indices) : signal.size();
  for (std::int64_t i = 0; i < count; ++i) is_set[signal.position(is_indexed ? copy->target_indices[i] : i)] = true;
}

}  // namespace

std::vector<Usage> survey(const Model& model) {
  std::vector<Usage> usages(model.storages().size());
  std::vector<std::vector<bool>> set_elements(usages.size());
  std::vector<int> writers(usages.size());
  for (std::size_t index = 0; index < model.operators().size(); ++index) {
    const Operator& operation = model.operators()[index];
    for (const auto& [signal, access] : uses_of(operation)) {
      if (signal.size() == 0) continue;
      Usage& usage = usages[signal.storage];
      if (access == Access::Read) {
        usage.readers.push_back(index);
        usage.elements_read += double(signal.size());
        continue;
      }
      ++writers[signal.storage];
      if (writes_in_place(operation)) usage.has_linear_writers = false;
      if (access == Access::Increment) usage.incrementers.push_back(index);
      if (access == Access::Set) mark_set(model, operation, signal, usage, set_elements[signal.storage]);
      if (access == Access::Update) usage.is_updated = true;
      if (is_one_of<Pes, Bcm, Oja, Voja, Rls>(operation)) usage.is_learned = true;
    }
  }

  for (const Operator& operation : model.operators()) {
    if (const auto* clock = std::get_if<Clock>(&operation)) {
      if (clock->step && writers[clock->step.storage] == 1) usages[clock->step.storage].clock = ClockRole::Step;
      if (clock->time && writers[clock->time.storage] == 1) usages[clock->time.storage].clock = ClockRole::Time;
    } else if (const auto* filter = std::get_if<LinearFilter>(&operation)) {
      if (filter->lags && is_whole(model, filter->output) && writers[filter->output.storage] == 1)
        usages[filter->output.storage].is_filtered = true;
    } else if (const auto* neurons = std::get_if<Neurons>(&operation)) {
      if (is_spiking(neurons->type)) usages[neurons->output.storage].has_spikes = true;
    }
  }
  for (const Probe& probe : model.probes()) {
    usages[probe.signal.storage].is_probed = true;
    usages[probe.signal.storage].elements_read += double(probe.signal.size());
  }
  for (std::size_t storage = 0; storage < usages.size(); ++storage) {
    const std::vector<bool>& is_set = set_elements[storage];
    if (!is_set.empty() && std::ranges::all_of(is_set, std::identity{})) usages[storage].is_all_set = true;
  }
  return usages;
}

}  // namespace kernsmith::spiking
