#include "solvers/spiking/model/accesses.hpp"

#include <algorithm>

namespace kernsmith::spiking {

std::vector<Use> uses_of(const Operator& operation) {
  using enum Access;
  using Uses = std::vector<Use>;
  return std::visit(
      Overloaded{
          [](const Clock& op) {
            Uses uses;
            for (const Signal& signal : {op.step, op.time}) {
              if (signal) uses.push_back({signal, Set});
            }
            return uses;
          },
          [](const Fill& op) { return Uses{{op.target, Set}}; },
          [](const Copy& op) { return Uses{{op.target, op.increments ? Increment : Set}, {op.source, Read}}; },
          [](const Multiply& op) { return Uses{{op.target, Increment}, {op.a, Read}, {op.x, Read}}; },
          [](const Dot& op) { return Uses{{op.target, Increment}, {op.matrix, Read}, {op.x, Read}}; },
          [](const SparseDot& op) { return Uses{{op.target, Increment}, {op.x, Read}}; },
          [](const Convolve& op) { return Uses{{op.target, Increment}, {op.kernel, Read}, {op.x, Read}}; },
          [](const Neurons& op) {
            Uses uses{{op.output, Set}, {op.input, Read}};
            for (const Signal& state : op.state) uses.push_back({state, Set});
            return uses;
          },
          [](const LinearFilter& op) {
            Uses uses{{op.output, op.lags ? Update : Set}, {op.input, Read}};
            if (!op.b.empty()) uses.push_back({op.state, op.lags ? Update : Set});
            return uses;
          },
          [](const FirFilter& op) { return Uses{{op.output, op.lags ? Update : Set}, {op.input, Read}}; },
          [](const Noise& op) { return Uses{{op.target, Set}}; },
          [](const Playback& op) { return Uses{{op.target, Set}, {op.table, Read}}; },
          [](const Piecewise& op) { return Uses{{op.target, Set}}; },
          [](const Pes& op) { return Uses{{op.delta, Update}, {op.pre, Read}, {op.error, Read}}; },
          [](const Bcm& op) { return Uses{{op.delta, Update}, {op.pre, Read}, {op.post, Read}, {op.theta, Read}}; },
          [](const Oja& op) { return Uses{{op.delta, Update}, {op.pre, Read}, {op.post, Read}, {op.weights, Read}}; },
          [](const Voja& op) {
            return Uses{{op.delta, Update},  {op.pre, Read},   {op.post, Read},
                        {op.encoders, Read}, {op.scale, Read}, {op.gate, Read}};
          },
          [](const Rls& op) {
            return Uses{{op.delta, Update}, {op.inverse, Update}, {op.pre, Read}, {op.error, Read}};
          },
          [](const HostStep& op) {
            Uses uses;
            for (const HostStep::Output& output : op.outputs) uses.push_back({output.signal, output.access});
            for (const Signal& input : op.inputs) uses.push_back({input, Read});
            return uses;
          }},
      operation);
}

std::string_view name_of(const Operator& operation) {
  static constexpr std::array<std::string_view, std::variant_size_v<Operator>> names{
      "Clock",   "Fill",         "Copy",      "Multiply", "Dot",      "SparseDot", "Convolve",
      "Neurons", "LinearFilter", "FirFilter", "Noise",    "Playback", "Piecewise", "Pes",
      "Bcm",     "Oja",          "Voja",      "Rls",      "HostStep"};
  return names[operation.index()];
}

std::pair<std::int64_t, std::int64_t> extent_of(const Signal& signal) {
  const std::int64_t down = (signal.rows - 1) * signal.row_stride, across = (signal.columns - 1) * signal.column_stride;
  return {signal.offset + std::min<std::int64_t>(down, 0) + std::min<std::int64_t>(across, 0),
          signal.offset + std::max<std::int64_t>(down, 0) + std::max<std::int64_t>(across, 0) + 1};
}

bool is_whole(const Model& model, const Signal& signal) {
  return signal.offset == 0 && signal.is_contiguous() && signal.size() == model.storages()[signal.storage].size;
}

}  // namespace kernsmith::spiking
