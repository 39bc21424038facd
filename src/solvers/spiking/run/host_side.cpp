#include "solvers/spiking/run/host_side.hpp"

#include <algorithm>
#include <chrono>
#include <kernsmith/queue.hpp>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::spiking {

static Numbers advanced(Numbers numbers, std::int64_t count) {
  return {numbers.bytes + count * size_of(numbers.dtype), numbers.dtype};
}

static void evaluate_pieces(const Piecewise& op, std::int64_t step, std::vector<double>& values) {
  const std::size_t size = op.target.size(), piece = std::ranges::upper_bound(op.starts, step) - op.starts.begin();
  values.assign(size, 0);
  if (piece == 0 || size == 0) return;
  const std::size_t powers = op.coefficients.size() / size / op.starts.size();
  const auto since = double(step - op.starts[piece - 1]);
  for (std::size_t power = powers; power-- > 0;) {
    for (std::size_t i = 0; i < size; ++i)
      values[i] = values[i] * since + op.coefficients[((piece - 1) * powers + power) * size + i];
  }
}

HostSide::HostSide(const Model& model, const Machine& machine) : model_(model), machine_(machine) {
  const Step& step = machine.step();
  if (!step.calls.empty()) {
    outboxes_.emplace((step.outboxes.size() + 1) * machine.number_size(), machine.device());
    inboxes_.emplace((step.inboxes.size() + 1) * machine.number_size(), machine.device());
    std::memset(inboxes_->data(), 0, inboxes_->size());
  }
}

void HostSide::reset() {
  for (std::size_t index = 0; index < model_.operators().size(); ++index) {
    const Operator& operation = model_.operators()[index];
    if (const auto* op = std::get_if<HostStep>(&operation)) costs_[index] = {op->name};
    if (const auto* op = std::get_if<Noise>(&operation); op && op->seed) twisters[index] = Twister(*op->seed);
  }
}

bool HostSide::append_known(const Signal& signal, std::int64_t step, std::vector<double>& values) const {
  const Storage& storage = model_.storages()[signal.storage];
  const ClockRole role = machine_.step().usages[signal.storage].clock;
  if (!storage.is_constant && role == ClockRole::None) return false;
  const double clock = double(step) * (role == ClockRole::Time ? model_.dt() : 1);
  for (std::int64_t i = 0; i < signal.size(); ++i)
    values.push_back(storage.is_constant ? (*storage.values)[signal.position(i)] : clock);
  return true;
}

void HostSide::store(std::string_view what, const std::string& name, std::int64_t step, Numbers results) const {
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    results.set(i, outputs_[i]);
    if (std::isfinite(results.get(i))) continue;
    fail<NonFiniteError>("the {} '{}' gave {} in step {} (t = {:g} s), which is not a finite {}", what, printable(name),
                         outputs_[i], step, double(step) * model_.dt(), kernsmith::name_of(results.dtype));
  }
}

void HostSide::call(std::size_t operation, std::int64_t step, Numbers outbox, Numbers results) {
  const auto& op = std::get<HostStep>(model_.operators()[operation]);
  inputs_.clear();
  std::size_t next = 0, size = 0;
  for (const Signal& input : op.inputs) {
    if (append_known(input, step, inputs_)) continue;
    for (std::int64_t i = 0; i < input.size(); ++i) inputs_.push_back(outbox.get(next++));
  }
  for (const HostStep::Output& output : op.outputs) size += output.signal.size();
  outputs_.assign(size, 0);
  const auto start = std::chrono::steady_clock::now();
  op.function(inputs_, outputs_);
  HostCost& cost = costs_[operation];
  cost.seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  ++cost.calls;
  store("host step", op.name, step, results);
}

void HostSide::feed(std::int64_t step, Numbers row) {
  const std::vector<Feed>& feeds = machine_.step().feeds;
  // First what may throw, so that no stream moves on for a step that does not happen.
  for (const auto& [operation, offset] : feeds) {
    if (std::holds_alternative<HostStep>(model_.operators()[operation]))
      call(operation, step, {}, advanced(row, offset));
  }
  for (const auto& [index, offset] : feeds) {
    const Operator& operation = model_.operators()[index];
    Signal target;
    outputs_.clear();
    if (const auto* clock = std::get_if<Clock>(&operation)) {
      if (clock->step) target = clock->step, outputs_.push_back(double(step));
      if (clock->time) target = clock->time, outputs_.push_back(double(step) * model_.dt());
    } else if (const auto* pieces = std::get_if<Piecewise>(&operation)) {
      target = pieces->target;
      evaluate_pieces(*pieces, step, outputs_);
    } else if (const auto* noise = std::get_if<Noise>(&operation)) {
      target = noise->target;
      outputs_.resize(target.size());
      Twister& twister = twisters.at(index);
      for (double& x : outputs_)
        x = noise->offset + noise->scale * (noise->is_uniform ? twister.uniform() : twister.normal());
    }
    if (target) store("source of", model_.storages()[target.storage].name, step, advanced(row, offset));
  }
}

// One copy serves a batch. What lies between its own boxes is another batch's, and comes to no harm.
Range HostSide::joined(const Batch& batch, Range HostCall::* box) const {
  const std::vector<HostCall>& calls = machine_.step().calls;
  return {(calls[batch.calls.front()].*box).first, (calls[batch.calls.back()].*box).end};
}

bool HostSide::fetch(const Batch& batch) {
  const Step& step = machine_.step();
  const Range range = joined(batch, &HostCall::outbox);
  if (range.size() == 0) return true;
  machine_.device().queue().download(*outboxes_, machine_.arena(range),
                                     (range.first - step.outboxes.first) * machine_.number_size());
  const Numbers numbers{outboxes_->data(), machine_.dtype()};
  for (const std::size_t index : batch.calls) {
    for (Address at = step.calls[index].outbox.first; at < step.calls[index].outbox.end; ++at) {
      if (!std::isfinite(numbers.get(at - step.outboxes.first))) return false;
    }
  }
  return true;
}

void HostSide::call(const Batch& batch, std::int64_t step) {
  const Step& layout = machine_.step();
  const Numbers outboxes{outboxes_->data(), machine_.dtype()}, inboxes{inboxes_->data(), machine_.dtype()};
  for (const std::size_t index : batch.calls) {
    const auto& [operation, outbox, inbox] = layout.calls[index];
    call(operation, step, advanced(outboxes, outbox.first - layout.outboxes.first),
         advanced(inboxes, inbox.first - layout.inboxes.first));
  }
  if (const Range range = joined(batch, &HostCall::inbox); range.size() > 0) {
    machine_.device().queue().upload(machine_.arena(range), *inboxes_,
                                     (range.first - layout.inboxes.first) * machine_.number_size());
  }
}

std::vector<HostCost> HostSide::costs() const {
  std::vector<HostCost> costs;
  costs.reserve(costs_.size());
  for (const auto& [operation, cost] : costs_) costs.push_back(cost);
  return costs;
}

}  // namespace kernsmith::spiking
