#include <algorithm>
#include <numeric>

#include "base/errors.hpp"
#include "solvers/spiking/lower/lowering.hpp"
#include "solvers/spiking/lower/order.hpp"
#include "solvers/spiking/model/neuron_types.hpp"

namespace kernsmith::spiking {
namespace {

std::string label_of(const Worker& worker) {
  switch (worker.kind) {
    case Kind::Sums: return "sums";
    case Kind::Products: return "products";
    case Kind::Ensembles: return fmt::format("{} neurons", neuron_type_name(worker.variant));
    case Kind::Filters:
      return worker.variant < 0    ? "finite filters"
             : worker.variant == 0 ? "filters"
                                   : fmt::format("precise filters of order {}", worker.variant);
    case Kind::Learning: return "learning";
    case Kind::Convolutions: return "convolutions";
    case Kind::Noise: return "noise";
    case Kind::Host: break;
  }
  return "host steps";
}

Batch merge_jobs(Draft& draft, const std::vector<Job>& jobs, const std::vector<std::size_t>& group) {
  std::vector<int>& words = draft.step.records;
  const Worker worker = group.empty() ? Worker{} : jobs[group.front()].worker;
  Batch batch{worker, label_of(worker), words.size()};
  for (const Records Job::* records : {&Job::teams, &Job::singles}) {
    for (const std::size_t index : group) {
      const Records& part = jobs[index].*records;
      words.insert(words.end(), part.words.begin(), part.words.end());
      (records == &Job::teams ? batch.teams : batch.singles) += part.count;
    }
  }
  for (const std::size_t index : group) {
    batch.work.bytes += jobs[index].accesses * double(size_of(draft.target.dtype));
    batch.work.flops += jobs[index].flops;
    if (worker.kind == Kind::Host) batch.calls.push_back(jobs[index].call);
  }
  return batch;
}

void number_equal_labels(std::vector<Batch>& batches) {
  std::map<Worker, int> totals, seen;
  for (const Batch& batch : batches) ++totals[batch.worker];
  for (Batch& batch : batches) {
    if (totals[batch.worker] > 1) batch.label += fmt::format(" #{}", ++seen[batch.worker]);
  }
}

}  // namespace

Step lower_model(const Model& model, const Target& target, Tables& tables) {
  const std::vector<std::size_t> order = order_operators(model);
  Draft draft{model, target, tables};
  draft.step.usages = survey(model);
  Lowering lowering(draft);
  find_encoders(lowering);
  prepare_host_steps(lowering);
  for (const std::size_t index : order) {
    lowering.operation = index;
    std::visit([&](const auto& op) { lower(lowering, op); }, model.operators()[index]);
  }
  lower_probes(lowering);
  lowering.values.finish();

  std::vector<Job> jobs;
  for (const Stage stage : {Stage::Main, Stage::Learning, Stage::Updates, Stage::Samples})
    std::ranges::move(draft.stages[static_cast<int>(stage)], std::back_inserter(jobs));
  keep_what_is_read(jobs);
  for (const std::vector<std::size_t>& group : group_jobs(jobs))
    draft.step.batches.push_back(merge_jobs(draft, jobs, group));
  number_equal_labels(draft.step.batches);

  const std::vector<Job>& witnesses = draft.stages[static_cast<int>(Stage::Witness)];
  std::vector<std::size_t> all(witnesses.size());
  std::iota(all.begin(), all.end(), 0);
  draft.step.witness = merge_jobs(draft, witnesses, all);
  draft.step.witness.label = "folded signals";
  return std::move(draft.step);
}

}  // namespace kernsmith::spiking
