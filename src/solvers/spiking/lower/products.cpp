// Dense matrices and convolutions.
#include <algorithm>

#include "solvers/spiking/lower/lowering.hpp"

namespace kernsmith::spiking {
namespace {

Range range_of(Place matrix, std::int64_t rows, std::int64_t columns) {
  const Range first = matrix.row(0).range(columns), last = matrix.row(rows - 1).range(columns);
  return {std::min(first.first, last.first), std::max(first.end, last.end)};
}

struct Product {
  Place matrix;
  std::int64_t rows;
  std::int64_t columns;
  Strided x;
  bool shares_rows;
};

// Long rows are cut into parts, so that a device has enough to do at once. The reader adds the parts up.
Input add_product(Draft& draft, std::int64_t storage, const Product& product) {
  const auto [matrix, rows, columns, x, shares_rows] = product;
  const bool has_teams = draft.target.has_teams;
  const std::int64_t usual = !has_teams ? 8192 : shares_rows ? 1536 : 128;
  const std::int64_t most_parts =
      has_teams ? std::clamp<std::int64_t>((shares_rows ? 8192 : 1 << 19) / rows, 1, 64) : 8;
  const std::int64_t wanted = std::min((columns + usual - 1) / usual, most_parts);
  const std::int64_t length = ((columns + wanted - 1) / wanted + 31) / 32 * 32, parts = (columns + length - 1) / length;
  const std::int64_t height = !shares_rows ? draft.target.piece()
                              : has_teams  ? std::max<std::int64_t>(std::min(rows / 4096, 512 / length), 1)
                                           : std::max<std::int64_t>(8192 / length, 1);

  const Place results{draft.tables.reserve(parts * rows), static_cast<int>(rows), 1};
  Job job{{Kind::Products}};
  for_pieces(columns, length, [&](int column, int across) {
    for_pieces(product.rows, height, [&](int row, int down) {
      job.teams.add(ks_product{blame_of(storage), results.row(column / length)[row], down, across,
                               product.matrix.row(row)[column], product.matrix.row_stride, product.matrix.column_stride,
                               product.x[column], product.x.stride, product.shares_rows});
    });
  });
  job.reads = {range_of(matrix, rows, columns), x.range(columns)};
  job.writes = {range_of(results, parts, rows)};
  job.flops = 2 * double(rows) * double(columns);
  job.accesses = double(rows) * double(columns + parts) + double(columns);
  draft.add(Stage::Main, std::move(job));

  if (parts == 1) return {rows, {results.at}};
  Forms forms(rows);
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t part = 0; part < parts; ++part) forms[row].push_back({results.row(part)[row], 1});
  }
  return Input::of(std::move(forms));
}

// A constant matrix is laid out for the way in which it is read.
Input multiply_constant(Lowering& lowering, const Dot& op) {
  const Target& target = lowering.draft.target;
  const std::int64_t rows = op.matrix.rows, columns = op.matrix.columns;
  const bool has_spikes = lowering.draft.step.usages[op.x.storage].has_spikes;
  const bool shares_columns =
      target.has_teams ? columns <= 16 || (has_spikes && rows >= 128 && rows * columns >= 1 << 21) : rows >= 32;
  const Signal laid = shares_columns ? op.matrix.transpose() : op.matrix;
  const std::int64_t pitch = laid.columns < 64 ? laid.columns : (laid.columns + 15) / 16 * 16;
  const Place place{lowering.draft.tables.reserve(laid.rows * pitch), static_cast<int>(pitch), 1};
  const double* numbers = lowering.values.constants(laid).data() + laid.offset;
  // In strips, since it may be a transposition.
  for_pieces(laid.columns, 64, [&](int first, int count) {
    for (std::int64_t row = 0; row < laid.rows; ++row) {
      for (int column = first; column < first + count; ++column)
        lowering.draft.tables.set(place.row(row)[column], numbers[row * laid.row_stride + column * laid.column_stride]);
    }
  });
  return add_product(
      lowering.draft, op.target.storage,
      {shares_columns ? place.transpose() : place, rows, columns, lowering.values.vector(op.x), !shares_columns});
}

// A constant matrix that is small, narrow or mostly zeros is better taken entry by entry.
std::optional<SparseDot> as_sparse(const Values& values, const Dot& op) {
  const Signal& matrix = op.matrix;
  const std::int64_t most = std::max({std::int64_t{1024}, 4 * matrix.rows, matrix.size() / 16});
  const double* numbers = values.constants(matrix).data() + matrix.offset;
  SparseDot sparse{op.target, op.x, {}, {}, {}};
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    for (std::int64_t column = 0; column < matrix.columns; ++column) {
      const double value = numbers[row * matrix.row_stride + column * matrix.column_stride];
      if (value == 0) continue;
      if (std::ssize(sparse.values) == most) return {};
      sparse.rows.push_back(row), sparse.columns.push_back(column), sparse.values.push_back(value);
    }
  }
  return sparse;
}

}  // namespace

Input multiply(Draft& draft, std::int64_t storage, Place matrix, std::int64_t rows, std::int64_t columns, Strided x) {
  const bool shares_rows = columns > 16 && (matrix.row_stride != 1 || rows < 16);
  return add_product(draft, storage, {matrix, rows, columns, x, shares_rows});
}

void lower(Lowering& lowering, const Dot& op) {
  Values& values = lowering.values;
  if (op.matrix.size() == 0) return;
  if (const auto fused = lowering.fused.find(lowering.operation); fused != lowering.fused.end()) {
    if (!fused->second.empty()) values.write(op.target, Input::of(std::move(fused->second)), Access::Increment);
  } else if (!values.is_constant(op.matrix)) {
    const Place matrix = values.matrix(op.matrix);
    const Strided x = values.vector(op.x);
    values.write(op.target, multiply(lowering.draft, op.target.storage, matrix, op.matrix.rows, op.matrix.columns, x),
                 Access::Increment);
  } else if (const std::optional<SparseDot> sparse = as_sparse(values, op)) {
    lower(lowering, *sparse);
  } else {
    values.write(op.target, multiply_constant(lowering, op), Access::Increment);
  }
}

void lower(Lowering& lowering, const Convolve& op) {
  Draft& draft = lowering.draft;
  const std::int64_t size = op.target.size();
  ks_convolution record{};
  record.blame = blame_of(op.target.storage);
  record.kernel = lowering.values.contiguous(op.kernel);
  record.x = lowering.values.contiguous(op.x);
  record.target = draft.tables.reserve(size);
  record.is_transposed = op.is_transposed;
  record.groups = static_cast<int>(op.groups);
  const auto describe = [&](const Signal& image, const std::array<std::int64_t, 2>& extents, int* sizes, int* steps) {
    std::ranges::copy(extents, sizes);
    const int pixels = sizes[0] * sizes[1], channels = static_cast<int>(image.size()) / pixels;
    std::ranges::copy(
        op.has_channels_last ? std::array{sizes[1] * channels, channels, 1} : std::array{sizes[1], 1, pixels}, steps);
    return channels / record.groups;
  };
  record.input_channels = describe(op.x, op.input_size, record.input_size, record.input_steps);
  record.output_channels = describe(op.target, op.output_size, record.output_size, record.output_steps);
  std::ranges::copy(op.kernel_size, record.kernel_size);
  std::ranges::copy(op.strides, record.strides);
  std::ranges::copy(op.padding, record.padding);

  Job job{{Kind::Convolutions}};
  for_pieces(size, draft.target.has_teams ? 32 : draft.target.piece(), [&](int first, int count) {
    record.first = first, record.count = count;
    job.teams.add(record);
  });
  job.reads = {Strided{record.kernel}.range(op.kernel.size()), Strided{record.x}.range(op.x.size())};
  job.writes = {Strided{record.target}.range(size)};
  const std::array<std::int64_t, 2>& pixels = op.is_transposed ? op.input_size : op.output_size;
  job.flops = 2 * double(op.kernel.size()) * double(pixels[0] * pixels[1]);
  job.accesses = double(size + op.kernel.size() + op.x.size());
  draft.add(Stage::Main, std::move(job));
  lowering.values.write(op.target, {size, {record.target}}, Access::Increment);
}

}  // namespace kernsmith::spiking
