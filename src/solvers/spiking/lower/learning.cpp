#include "solvers/spiking/lower/lowering.hpp"

namespace kernsmith::spiking {
namespace {

// What ks_learning needs, for all rows.
struct Rule {
  int kind;
  Signal target;
  double rate;
  Strided pre;
  Strided post;
  Strided other = {ks_zero, 0};
  Place weights = {ks_zero, 0, 0};
  double beta = 0;
  Address gate = ks_one;
};

// All rules run at once, so one that reads another's result gets a copy.
Strided before_learning(Lowering& lowering, const Signal& signal) {
  const Input input{signal.size(), lowering.values.vector(signal)};
  return lowering.values.reads(input, &Usage::is_learned) ? lowering.draft.evaluate(signal.storage, input)
                                                          : input.memory;
}

Place matrix_before_learning(Lowering& lowering, const Signal& signal) {
  const std::int64_t storage = signal.storage;
  if (!lowering.values.is_folded(storage) && !lowering.draft.step.usages[storage].is_learned)
    return lowering.values.matrix(signal);
  const Strided memory = before_learning(lowering, signal);
  return {memory.at, signal.rows > 1 ? memory.stride * static_cast<int>(signal.columns) : 0, memory.stride};
}

void add_rule(Lowering& lowering, const Rule& rule) {
  Draft& draft = lowering.draft;
  const std::int64_t rows = rule.target.rows, columns = rule.target.columns;
  const Place target{lowering.values.home(rule.target).at, static_cast<int>(columns), 1};
  const Address parameters = draft.tables.share({rule.rate, rule.beta});
  Job job{{Kind::Learning}};
  for (std::int64_t row = 0; row < rows; ++row) {
    for_pieces(columns, draft.target.piece(), [&](int first, int count) {
      draft.add_record(
          job, ks_learning{blame_of(rule.target.storage), count, rule.kind, parameters, target.row(row)[first],
                           rule.pre[first], rule.pre.stride, rule.weights.row(row)[first], rule.weights.column_stride,
                           rule.post[row], rule.other[row], rule.gate});
    });
    job.reads.push_back(rule.weights.row(row).range(columns));
  }
  job.reads.insert(
      job.reads.end(),
      {rule.pre.range(columns), rule.post.range(rows), rule.other.range(rows), {rule.gate, rule.gate + 1}});
  job.writes = {Strided{target.at}.range(rows * columns)};
  const bool decays = rule.weights.at != ks_zero;
  job.flops = double(rows * columns) * (decays ? 3 : 1);
  job.accesses = double(rows * columns) * (decays ? 2 : 1) + double(rows + columns);
  draft.add(Stage::Learning, std::move(job));
}

template <class Op>
Rule rule_of(Lowering& lowering, int kind, const Op& op, const Signal& post) {
  return {kind, op.delta, op.rate * lowering.draft.model.dt(), before_learning(lowering, op.pre),
          before_learning(lowering, post)};
}

}  // namespace

void lower(Lowering& lowering, const Pes& op) {
  if (op.delta.size() == 0) return;
  Rule rule = rule_of(lowering, ks_pes, op, op.error);
  rule.rate /= -double(op.delta.columns);
  add_rule(lowering, rule);
}

void lower(Lowering& lowering, const Bcm& op) {
  if (op.delta.size() == 0) return;
  Rule rule = rule_of(lowering, ks_bcm, op, op.post);
  rule.other = before_learning(lowering, op.theta);
  add_rule(lowering, rule);
}

void lower(Lowering& lowering, const Oja& op) {
  if (op.delta.size() == 0) return;
  Rule rule = rule_of(lowering, ks_oja, op, op.post);
  rule.weights = matrix_before_learning(lowering, op.weights);
  rule.beta = op.beta;
  add_rule(lowering, rule);
}

void lower(Lowering& lowering, const Voja& op) {
  if (op.delta.size() == 0) return;
  Rule rule = rule_of(lowering, ks_voja, op, op.post);
  rule.weights = matrix_before_learning(lowering, op.encoders);
  rule.other = before_learning(lowering, op.scale);
  rule.gate = before_learning(lowering, op.gate).at;
  add_rule(lowering, rule);
}

void lower(Lowering& lowering, const Rls& op) {
  const std::int64_t size = op.pre.size(), storage = op.inverse.storage;
  if (size == 0) return;
  Draft& draft = lowering.draft;
  const auto product = [&](Place matrix, std::int64_t rows, Strided x) {
    const Input parts = multiply(draft, storage, matrix, rows, size, x);
    return parts.forms.empty() ? parts.memory : draft.evaluate(storage, parts);
  };
  const Place inverse = lowering.values.matrix(op.inverse);
  const Strided pre = lowering.values.vector(op.pre), gain = product(inverse, size, pre);
  const Strided overlap{product({pre.at, 0, pre.stride}, 1, gain).at, 0};
  if (op.delta.size() > 0)
    add_rule(lowering, {ks_rls, op.delta, -1, gain, before_learning(lowering, op.error), overlap});
  add_rule(lowering, {ks_rls_inverse, op.inverse, -1, gain, gain, overlap, inverse});
}

}  // namespace kernsmith::spiking
