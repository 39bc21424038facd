// Neurons, with the constant matrices before and after them.
#include <algorithm>

#include "solvers/spiking/lower/lowering.hpp"
#include "solvers/spiking/model/accesses.hpp"
#include "solvers/spiking/model/neuron_types.hpp"

namespace kernsmith::spiking {
namespace {

constexpr std::int64_t most_dimensions = 64;
// A team decodes row after row, so more are faster as a product of their own.
constexpr std::int64_t most_decoded = 32;

const Dot* constant_dot(const Lowering& lowering, std::size_t operation) {
  const auto* dot = std::get_if<Dot>(&lowering.draft.model.operators()[operation]);
  const bool is_free = dot && dot->matrix.size() > 0 && !lowering.fused.contains(operation);
  return is_free && lowering.values.is_constant(dot->matrix) ? dot : nullptr;
}

bool are_same_elements(const Signal& a, const Signal& b) {
  return a.storage == b.storage && a.offset == b.offset && a.size() == b.size() && a.is_contiguous() &&
         b.is_contiguous();
}

// Its rows, each filled up to the pitch.
void put_rows(Lowering& lowering, const Signal& matrix, Place place) {
  const double* numbers = lowering.values.constants(matrix).data() + matrix.offset;
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    for (std::int64_t column = 0; column < matrix.columns; ++column)
      lowering.draft.tables.set(place.row(row)[column],
                                numbers[row * matrix.row_stride + column * matrix.column_stride]);
  }
}

// Each piece of the ensemble writes its own share of the decoded values, and their readers add those up.
void attach_decoders(Lowering& lowering, const Neurons& op, ks_ensemble& record, Job& job) {
  Draft& draft = lowering.draft;
  const Usage& usage = draft.step.usages[op.output.storage];
  if (!draft.target.optimizes || !usage.incrementers.empty()) return;
  std::vector<std::pair<std::size_t, Signal>> decoders;
  for (const std::size_t reader : usage.readers) {
    const Dot* dot = constant_dot(lowering, reader);
    if (!dot || !are_same_elements(dot->x, op.output) || record.decoded_count + dot->matrix.rows > most_decoded)
      continue;
    decoders.emplace_back(reader, dot->matrix);
    record.decoded_count += static_cast<int>(dot->matrix.rows);
  }
  const int pieces = static_cast<int>((op.output.size() - 1) / draft.target.piece() + 1);
  record.decoders = draft.tables.reserve(std::int64_t{record.decoded_count} * record.pitch);
  record.decoded = draft.tables.reserve(std::int64_t{record.decoded_count} * pieces);
  job.writes.push_back({record.decoded, record.decoded + record.decoded_count * pieces});

  int row = 0;
  for (const auto& [operation, matrix] : decoders) {
    put_rows(lowering, matrix, {record.decoders + row * record.pitch, record.pitch, 1});
    Forms& forms = lowering.fused[operation];
    forms.resize(matrix.rows);
    for (Form& form : forms) {
      for (int piece = 0; piece < pieces; ++piece)
        form.push_back({record.decoded + piece * record.decoded_count + row, 1});
      ++row;
    }
  }
}

}  // namespace

void find_encoders(Lowering& lowering) {
  const Model& model = lowering.draft.model;
  for (std::size_t index = 0; lowering.draft.target.optimizes && index < model.operators().size(); ++index) {
    const auto* neurons = std::get_if<Neurons>(&model.operators()[index]);
    if (!neurons || !is_whole(model, neurons->input)) continue;
    const Usage& usage = lowering.draft.step.usages[neurons->input.storage];
    if (usage.readers.size() != 1 || !usage.is_all_set || !usage.has_linear_writers || usage.is_updated) continue;
    for (const std::size_t writer : usage.incrementers) {
      const Dot* dot = constant_dot(lowering, writer);
      if (!dot || dot->matrix.columns > most_dimensions || !are_same_elements(dot->target, neurons->input)) continue;
      lowering.encoders[index] = writer;
      lowering.fused[writer] = {};
      break;
    }
  }
}

void lower(Lowering& lowering, const Neurons& op) {
  Draft& draft = lowering.draft;
  Values& values = lowering.values;
  const std::int64_t size = op.output.size();
  if (size == 0) return;
  Job job{{Kind::Ensembles, static_cast<int>(op.type.index())}};
  ks_ensemble whole{};
  whole.blame = blame_of(op.output.storage);
  whole.parameters = draft.tables.share(parameters_of(op.type, draft.model.dt()));
  whole.pitch = static_cast<int>((size + 15) / 16 * 16);
  whole.stream = static_cast<int>(lowering.operation);
  whole.output = values.home(op.output).at;
  job.writes.push_back(Strided{whole.output}.range(size));
  for (std::size_t i = 0; i < op.state.size(); ++i) {
    whole.state[i] = values.home(op.state[i]).at;
    job.writes.push_back(Strided{whole.state[i]}.range(size));
  }

  const Input base = values.input(op.input);
  if (const auto found = lowering.encoders.find(lowering.operation); found != lowering.encoders.end()) {
    const auto& dot = std::get<Dot>(draft.model.operators()[found->second]);
    whole.dimensions = static_cast<int>(dot.matrix.columns);
    whole.x = draft.operand(job, values.input(dot.x), 0, whole.dimensions);
    whole.encoders = draft.tables.reserve(std::int64_t{whole.dimensions} * whole.pitch);
    put_rows(lowering, dot.matrix.transpose(), {whole.encoders, whole.pitch, 1});
    values.unfold(op.input.storage);
    whole.current = values.home(op.input).at;
    job.writes.push_back(Strided{whole.current}.range(size));
  }
  attach_decoders(lowering, op, whole, job);

  for_pieces(size, draft.target.piece(), [&](int first, int count) {
    ks_ensemble record = whole;
    record.first = first, record.count = count;
    record.base = draft.operand(job, base, first, count);
    record.decoded += first / draft.target.piece() * whole.decoded_count;
    for (int* address :
         {&record.encoders, &record.decoders, &record.output, record.state, record.state + 1, record.state + 2})
      *address += first;
    if (whole.current != ks_zero) record.current += first;
    job.teams.add(record);
  });
  // A neuron counts as ten operations.
  job.flops += double(size) * (10 + 2 * (whole.dimensions + whole.decoded_count));
  job.accesses += double(size) * (2 * double(op.state.size()) + whole.dimensions + whole.decoded_count);
  draft.add(Stage::Main, std::move(job));
}

void keep_what_is_read(std::vector<Job>& jobs) {
  std::vector<Range> read;
  for (const Job& job : jobs) read.insert(read.end(), job.reads.begin(), job.reads.end());
  merge_ranges(read);
  for (Job& job : jobs) {
    for (int index = 0; job.worker.kind == Kind::Ensembles && index < job.teams.count; ++index) {
      auto record = job.teams.get<ks_ensemble>(index);
      for (const auto& [address, bit] :
           {std::pair{record.output, ks_keeps_output}, {record.current, ks_keeps_current}}) {
        if (address == ks_zero || !overlaps(read, {address, address + record.count})) continue;
        record.keeps |= bit;
        job.accesses += record.count;
      }
      job.teams.set(index, record);
    }
  }
}

}  // namespace kernsmith::spiking
