#include <cmath>

#include "solvers/spiking/lower/lowering.hpp"

namespace kernsmith::spiking {
namespace {

// In single precision, a state stops short of its goal by the rounding error over this share.
constexpr double slowest_plain_decay = 2e-3;

template <class Filter>
void add_filter(Lowering& lowering, const Filter& op, int variant, ks_filter whole, std::int64_t state_rows) {
  Draft& draft = lowering.draft;
  const std::int64_t size = op.output.size();
  Input input = lowering.values.input(op.input);
  // So all filters can update at once, whichever feeds which.
  if (op.lags && lowering.values.reads(input, &Usage::is_updated))
    input = {size, {draft.evaluate(op.input.storage, input)}};

  Job job{{Kind::Filters, variant}};
  whole.blame = blame_of(op.output.storage);
  whole.output = lowering.values.home(op.output).at;
  whole.pitch = static_cast<int>(size);
  for_pieces(size, draft.target.has_teams && !input.forms.empty() ? 32 : draft.target.piece(),
             [&](int first, int count) {
               ks_filter record = whole;
               record.count = count;
               record.input = draft.operand(job, input, first, count);
               for (int* address : {&record.output, &record.shadow, &record.state, &record.low}) {
                 if (*address != ks_zero) *address += first;
               }
               draft.add_record(job, record);
             });
  job.writes = {Strided{whole.output}.range(size)};
  if (state_rows > 0) job.writes.push_back(Strided{whole.state}.range(state_rows * size));
  const auto rows = double(state_rows);
  job.accesses += double(size) * (variant < 0 ? rows + 1 : 2 * rows + 1);
  job.flops += 2 * double(size) * (variant < 0 ? rows : (rows + 1) * (rows + 1));
  draft.add(op.lags ? Stage::Updates : Stage::Main, std::move(job));
}

}  // namespace

void lower(Lowering& lowering, const LinearFilter& op) {
  if (op.output.size() == 0) return;
  Draft& draft = lowering.draft;
  const std::size_t order = op.b.size();
  const bool is_single = draft.target.dtype == DType::Float32;
  const bool is_slow =
      order == 1 && is_single && draft.target.has_float64 && std::abs(op.a[0] - 1) < slowest_plain_decay;
  const bool is_precise = order > 1 || is_slow;

  std::vector<double> coefficients{op.d};
  for (const std::vector<double>* part : {&op.c, &op.b, &op.a})
    coefficients.insert(coefficients.end(), part->begin(), part->end());
  for (std::size_t i = 0; i < order; ++i) coefficients[1 + (2 + i) * order + i] -= 1;
  if (order == 0) coefficients.resize(4);
  if (is_precise) {
    for (const double number : std::exchange(coefficients, {})) {
      const double high = is_single ? static_cast<float>(number) : number;
      coefficients.insert(coefficients.end(), {high, number - high});
    }
  }

  ks_filter record{};
  record.coefficients = draft.tables.share(coefficients);
  record.shadow = lowering.values.shadow(op.output);
  if (order > 0) record.state = lowering.values.home(op.state).at;
  if (is_precise && is_single) record.low = draft.low_of(op.state.storage) + static_cast<int>(op.state.offset);
  add_filter(lowering, op, is_precise ? static_cast<int>(order) : 0, record, std::ssize(op.b));
}

void lower(Lowering& lowering, const FirFilter& op) {
  if (op.output.size() == 0) return;
  Draft& draft = lowering.draft;
  const std::int64_t past = std::ssize(op.taps) * op.output.size();
  ks_filter record{};
  record.coefficients = draft.tables.share(op.taps);
  record.taps = static_cast<int>(op.taps.size());
  record.state = draft.tables.reserve(past);
  draft.step.homes.histories[lowering.operation] = Strided{record.state}.range(past);
  add_filter(lowering, op, -1, record, record.taps);
}

}  // namespace kernsmith::spiking
