// What comes into a step, and what leaves it.
#include <algorithm>

#include "solvers/spiking/lower/lowering.hpp"

namespace kernsmith::spiking {
namespace {

bool is_on_device(const Lowering& lowering, const Signal& signal) {
  return !lowering.values.is_constant(signal) && lowering.draft.step.usages[signal.storage].clock == ClockRole::None;
}

std::int64_t output_size(const HostStep& op) {
  std::int64_t size = 0;
  for (const HostStep::Output& output : op.outputs) size += output.signal.size();
  return size;
}

void deliver(Lowering& lowering, const std::vector<HostStep::Output>& outputs, Address from) {
  for (const auto& [signal, access] : outputs) {
    lowering.values.write(signal, {signal.size(), {from}}, access);
    from += static_cast<int>(signal.size());
  }
}

void add_feed(Lowering& lowering, const std::vector<HostStep::Output>& outputs) {
  Draft& draft = lowering.draft;
  Step& step = draft.step;
  step.feeds.push_back({lowering.operation, step.feed_width});
  if (step.feed_slot == 0) step.feed_slot = ++step.slots;
  for (const HostStep::Output& output : outputs) {
    const std::int64_t size = output.signal.size();
    const Address inbox = draft.tables.reserve(size);
    draft.add_sums(Stage::Main, {.storage = output.signal.storage, .target = {inbox}, .input_slot = step.feed_slot},
                   {size, {step.feed_width}});
    deliver(lowering, {output}, inbox);
    step.feed_width += static_cast<int>(size);
  }
}

}  // namespace

void prepare_host_steps(Lowering& lowering) {
  std::int64_t inputs = 0, outputs = 0;
  for (const Operator& operation : lowering.draft.model.operators()) {
    const auto* op = std::get_if<HostStep>(&operation);
    if (!op) continue;
    for (const Signal& input : op->inputs) inputs += is_on_device(lowering, input) ? input.size() : 0;
    outputs += output_size(*op);
  }
  // Functions may share state, so either all run ahead or none does.
  lowering.feeds_host_steps = inputs == 0;
  if (lowering.feeds_host_steps) return;
  Step& step = lowering.draft.step;
  lowering.next_outbox = lowering.draft.tables.reserve(inputs);
  step.outboxes = {lowering.next_outbox, lowering.draft.tables.size()};
  lowering.next_inbox = lowering.draft.tables.reserve(outputs);
  step.inboxes = {lowering.next_inbox, lowering.draft.tables.size()};
}

void lower(Lowering& lowering, const HostStep& op) {
  if (lowering.feeds_host_steps) return add_feed(lowering, op.outputs);
  Draft& draft = lowering.draft;
  HostCall call{lowering.operation, {lowering.next_outbox}, {lowering.next_inbox}};
  for (const Signal& input : op.inputs) {
    if (!is_on_device(lowering, input)) continue;
    draft.add_sums(Stage::Main, {input.storage, {lowering.next_outbox}}, lowering.values.wide_input(input));
    lowering.next_outbox += static_cast<int>(input.size());
  }
  call.outbox.end = lowering.next_outbox;
  call.inbox.end = lowering.next_inbox += static_cast<int>(output_size(op));
  draft.add(Stage::Main,
            {.worker = {Kind::Host}, .reads = {call.outbox}, .writes = {call.inbox}, .call = draft.step.calls.size()});
  draft.step.calls.push_back(call);
  deliver(lowering, op.outputs, call.inbox.first);
}

// The host knows the time, so it goes to the device only if it is used there.
void lower(Lowering& lowering, const Clock& op) {
  std::vector<HostStep::Output> outputs;
  bool is_used = false;
  for (const Signal& signal : {op.step, op.time}) {
    if (!signal) continue;
    outputs.push_back({signal});
    const Usage& usage = lowering.draft.step.usages[signal.storage];
    is_used = is_used || usage.clock == ClockRole::None || usage.is_probed ||
              std::ranges::any_of(usage.readers, [&](std::size_t reader) {
                return !std::holds_alternative<HostStep>(lowering.draft.model.operators()[reader]);
              });
  }
  if (is_used) add_feed(lowering, outputs);
}

void lower(Lowering& lowering, const Piecewise& op) { add_feed(lowering, {{op.target}}); }

void lower(Lowering& lowering, const Noise& op) {
  if (op.seed) return add_feed(lowering, {{op.target}});
  Draft& draft = lowering.draft;
  const std::int64_t size = op.target.size();
  if (size == 0) return;
  const std::optional<int> stride = stride_of(op.target);
  const Strided target =
      stride ? Strided{lowering.values.home(op.target).at, *stride} : Strided{draft.tables.reserve(size)};
  const Address parameters = draft.tables.share({op.offset, op.scale});
  Job job{.worker = {Kind::Noise}, .writes = {target.range(size)}, .accesses = double(size), .flops = 2 * double(size)};
  for_pieces(size, draft.target.piece(), [&](int first, int count) {
    draft.add_record(job, ks_noise{blame_of(op.target.storage), count, target[first], target.stride, parameters,
                                   op.is_uniform, static_cast<int>(lowering.operation), first});
  });
  draft.add(Stage::Main, std::move(job));
  if (!stride) lowering.values.write(op.target, {size, target}, Access::Set);
}

void lower(Lowering& lowering, const Playback& op) {
  Draft& draft = lowering.draft;
  const std::int64_t size = op.target.size();
  const auto [rotation, is_new] =
      draft.step.rotations.try_emplace({op.steps_per_row, op.table.rows, op.table.row_stride});
  if (is_new) rotation->second = ++draft.step.slots;
  const Strided table = lowering.values.matrix(op.table).row(0), row{draft.tables.reserve(size)};
  draft.add_sums(Stage::Main, {.storage = op.target.storage, .target = row, .input_slot = rotation->second},
                 {size, table});
  lowering.values.write(op.target, {size, row}, Access::Set);
}

void lower_probes(Lowering& lowering) {
  Draft& draft = lowering.draft;
  std::vector<SampleGroup>& groups = draft.step.groups;
  for (std::size_t index = 0; index < draft.model.probes().size(); ++index) {
    const Probe& probe = draft.model.probes()[index];
    const double every = std::max(probe.every, 1.0);
    auto group = std::ranges::find(groups, every, &SampleGroup::every);
    if (group == groups.end()) group = groups.insert(group, {every, ++draft.step.slots});
    group->probes.push_back(index);
    check_reach(group->width + probe.signal.size());
    // A folded variable's forms hold only until the updates.
    const bool is_folded = lowering.values.is_folded(probe.signal.storage);
    draft.add_sums(is_folded ? Stage::Main : Stage::Samples,
                   {.storage = probe.signal.storage, .target = {group->width}, .target_slot = group->slot},
                   lowering.values.wide_input(probe.signal));
    group->width += static_cast<int>(probe.signal.size());
  }
}

}  // namespace kernsmith::spiking
