// Operators that work element by element, and sparse matrices.
#include <numeric>

#include "solvers/spiking/lower/lowering.hpp"

namespace kernsmith::spiking {
namespace {

// The element of a factor that meets one of the target.
std::int64_t broadcast(const Signal& factor, const Signal& target, std::int64_t element) {
  return (factor.rows == 1 ? 0 : element / target.columns) * factor.columns +
         (factor.columns == 1 ? 0 : element % target.columns);
}

Place spread(Values& values, const Signal& factor) {
  const Place place = values.matrix(factor);
  return {place.at, factor.rows == 1 ? 0 : place.row_stride, factor.columns == 1 ? 0 : place.column_stride};
}

void multiply_elements(Lowering& lowering, const Multiply& op, Place target, bool increments) {
  std::array places{target, spread(lowering.values, op.a), spread(lowering.values, op.x)};
  std::int64_t rows = op.target.rows, columns = op.target.columns;
  if (std::ranges::all_of(places, [&](const Place& p) { return p.row_stride == columns * p.column_stride; })) {
    columns *= std::exchange(rows, 1);
  } else if (rows > columns && columns < 32) {
    for (Place& place : places) place = place.transpose();
    std::swap(rows, columns);
  }
  Job job{{Kind::Sums}};
  for (std::int64_t row = 0; row < rows; ++row) {
    lowering.draft.add_sums(job, {op.target.storage, places[0].row(row), increments, places[1].row(row)},
                            {columns, places[2].row(row)});
  }
  lowering.draft.add(Stage::Main, std::move(job));
}

}  // namespace

void lower(Lowering& lowering, const Fill& op) {
  if (lowering.values.defers(op.target, false)) {
    const Form form = op.value == 0 ? Form{} : Form{{ks_one, op.value}};
    lowering.values.write(op.target, Input::of(Forms(op.target.size(), form)), Access::Set);
  } else {
    lowering.values.write(op.target, {op.target.size(), {lowering.draft.tables.share({op.value}), 0}}, Access::Set);
  }
}

void lower(Lowering& lowering, const Copy& op) {
  Values& values = lowering.values;
  const Access access = op.increments ? Access::Increment : Access::Set;
  if (op.target_indices.empty() && op.source_indices.empty() && op.source.size() == op.target.size()) {
    const bool defers = values.defers(op.target, op.increments);
    values.write(op.target, defers ? Input::of(values.forms(op.source)) : values.wide_input(op.source), access);
    return;
  }

  std::vector<std::int64_t> elements = op.target_indices;
  if (elements.empty()) {
    elements.resize(op.target.size());
    std::iota(elements.begin(), elements.end(), 0);
  }
  if (elements.empty()) return;
  const Forms sources = values.forms(op.source, std::max(1.0, double(elements.size()) / double(op.source.size())));
  const std::size_t given = op.source_indices.empty() ? sources.size() : op.source_indices.size();
  Forms forms(elements.size());
  for (std::size_t i = 0; i < forms.size(); ++i) {
    const std::size_t from = given == 1 ? 0 : i;
    forms[i] = sources[op.source_indices.empty() ? from : op.source_indices[from]];
  }
  values.write(op.target, elements, std::move(forms), access);
}

void lower(Lowering& lowering, const Multiply& op) {
  Values& values = lowering.values;
  const std::int64_t size = op.target.size();
  if (size == 0) return;
  if (!values.defers(op.target, true)) {
    multiply_elements(lowering, op, values.home(op.target), true);
  } else if (values.is_constant(op.a) || values.is_constant(op.x)) {
    const auto [fixed, other] = values.is_constant(op.a) ? std::pair(op.a, op.x) : std::pair(op.x, op.a);
    const Forms sources = values.forms(other, double(size) / double(other.size()));
    Forms forms(size);
    for (std::int64_t i = 0; i < size; ++i) {
      const double weight = values.constants(fixed)[fixed.position(broadcast(fixed, op.target, i))];
      add_scaled(forms[i], sources[broadcast(other, op.target, i)], weight);
    }
    values.write(op.target, Input::of(std::move(forms)), Access::Increment);
  } else {
    const Address products = lowering.draft.tables.reserve(size);
    multiply_elements(lowering, op, {products, static_cast<int>(op.target.columns), 1}, false);
    values.write(op.target, {size, {products}}, Access::Increment);
  }
}

void lower(Lowering& lowering, const SparseDot& op) {
  if (op.values.empty()) return;
  const Forms sources = lowering.values.forms(op.x, std::max(1.0, double(op.values.size()) / double(op.x.size())));
  Forms forms(op.target.size());
  for (std::size_t i = 0; i < op.values.size(); ++i)
    add_scaled(forms[op.rows[i]], sources[op.columns[i]], op.values[i]);
  lowering.values.write(op.target, Input::of(std::move(forms)), Access::Increment);
}

}  // namespace kernsmith::spiking
