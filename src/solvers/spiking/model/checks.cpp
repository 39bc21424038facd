#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/spiking/model/accesses.hpp"
#include "solvers/spiking/model/neuron_types.hpp"

namespace kernsmith::spiking {
namespace {

// No two of its elements share a place. That is certain if one axis steps over all of the other.
bool has_distinct_elements(const Signal& signal) {
  const std::int64_t down = std::abs(signal.row_stride), across = std::abs(signal.column_stride);
  if (signal.size() == 0) return true;
  if ((signal.rows > 1 && down == 0) || (signal.columns > 1 && across == 0)) return false;
  return signal.rows == 1 || signal.columns == 1 || down > (signal.columns - 1) * across ||
         across > (signal.rows - 1) * down;
}

class Checker {
 public:
  Checker(const Model& model, std::string_view kind) : model_(model), kind_(kind) {}

  void operator()(const Clock& op) const {
    for (const Signal& signal : {op.step, op.time}) {
      if (!signal) continue;
      size("step or time", signal, 1);
      require(is_whole(model_, signal), "its step and its time must each be a whole variable");
    }
  }
  void operator()(const Fill& op) const { finite("value", {op.value}); }

  void operator()(const Copy& op) const {
    const std::int64_t to = indices("target", op.target_indices, op.target.size());
    const std::int64_t from = indices("source", op.source_indices, op.source.size());
    if (from != to && from != 1) {
      fail<ArgumentError>("Copy: the source '{}' gives {} elements, and the target '{}' takes {}", name(op.source),
                          from, name(op.target), to);
    }
  }

  void operator()(const Multiply& op) const {
    for (const Signal& factor : {op.a, op.x}) {
      if ((factor.rows == 1 || factor.rows == op.target.rows) &&
          (factor.columns == 1 || factor.columns == op.target.columns))
        continue;
      fail<ArgumentError>("Multiply: the factor '{}' is {} by {}, and the target '{}' {} by {}", name(factor),
                          factor.rows, factor.columns, name(op.target), op.target.rows, op.target.columns);
    }
  }

  void operator()(const Dot& op) const {
    size("target", op.target, op.matrix.rows);
    size("x", op.x, op.matrix.columns);
  }

  void operator()(const SparseDot& op) const {
    require(op.rows.size() == op.values.size() && op.columns.size() == op.values.size(),
            "it needs as many rows and columns as values");
    indices("row", op.rows, op.target.size());
    indices("column", op.columns, op.x.size());
    finite("values", op.values);
  }

  void operator()(const Convolve& op) const {
    constexpr std::int64_t most = 1 << 15;
    for (const auto& pair : {op.input_size, op.output_size, op.kernel_size, op.strides}) {
      require(std::ranges::all_of(pair, [](auto n) { return n >= 1 && n <= most * most; }),
              "its sizes and strides must be from 1 to 2^30");
    }
    for (const int axis : {0, 1}) {
      require(op.padding[axis] >= -most * most / 4 && op.padding[axis] <= most * most / 4 &&
                  op.output_size[axis] * op.strides[axis] + op.kernel_size[axis] <= most * most,
              "it reaches beyond 2^30 pixels along an axis");
    }
    const std::int64_t inputs = op.input_size[0] * op.input_size[1], outputs = op.output_size[0] * op.output_size[1];
    const std::int64_t from = op.x.size() / inputs, to = op.target.size() / outputs;
    require(from > 0 && op.x.size() % inputs == 0 && to > 0 && op.target.size() % outputs == 0,
            "x and the target must be whole channels of the input's and the output's size");
    require(op.groups >= 1 && from % op.groups == 0 && to % op.groups == 0, "its groups must divide the channels");
    const std::int64_t pairs = from / op.groups * to;
    require(op.kernel.size() % pairs == 0 && op.kernel.size() / pairs == op.kernel_size[0] * op.kernel_size[1],
            "the kernel's size must be its height times its width, the input channels of a group, and the output "
            "channels");
  }

  void operator()(const Neurons& op) const {
    check_neuron_type(op.type);
    size("input", op.input, op.output.size());
    contiguous("output", op.output);
    if (op.state.size() != state_count(op.type)) {
      fail<ArgumentError>("Neurons: the type {} has {} signals of state, and got {}", name_of(op.type),
                          state_count(op.type), op.state.size());
    }
    for (const Signal& state : op.state) {
      size("state", state, op.output.size());
      contiguous("state", state);
    }
  }

  void operator()(const LinearFilter& op) const {
    const std::size_t order = op.b.size();
    if (order > LinearFilter::max_order)
      fail<ArgumentError>("LinearFilter: the order is {}, and at most {}", order, LinearFilter::max_order);
    require(op.a.size() == order * order && op.c.size() == order, "a must be square, with a row for each of b and c");
    for (const std::vector<double>& numbers : {op.a, op.b, op.c, {op.d}}) finite("coefficients", numbers);
    size("input", op.input, op.output.size());
    contiguous("output", op.output);
    if (order == 0) return;
    size("state", op.state, op.output.size() * std::ssize(op.b));
    contiguous("state", op.state);
  }

  void operator()(const FirFilter& op) const {
    require(!op.taps.empty(), "it needs a tap");
    finite("taps", op.taps);
    size("input", op.input, op.output.size());
    contiguous("output", op.output);
  }

  void operator()(const Noise& op) const { finite("offset and scale", {op.offset, op.scale}); }

  void operator()(const Playback& op) const {
    require(op.table.rows > 0 && model_.storages()[op.table.storage].is_constant,
            "its table must be a constant with rows");
    size("target", op.target, op.table.columns);
    require(op.steps_per_row >= 1e-6 && std::isfinite(op.steps_per_row), "steps_per_row must be at least 1e-6");
  }

  void operator()(const Piecewise& op) const {
    require(std::ranges::adjacent_find(op.starts, std::greater_equal{}) == op.starts.end() &&
                (op.starts.empty() || op.starts.front() >= 0),
            "its starts must rise, from 0 or later");
    const std::size_t one_power = op.starts.size() * op.target.size();
    require(
        one_power == 0 ? op.coefficients.empty() : !op.coefficients.empty() && op.coefficients.size() % one_power == 0,
        "it needs the same number of coefficients for each piece and element");
    finite("coefficients", op.coefficients);
  }

  void operator()(const Pes& op) const { rule(op.delta, op.pre, op.error, op.rate); }
  void operator()(const Bcm& op) const {
    rule(op.delta, op.pre, op.post, op.rate);
    size("theta", op.theta, op.delta.rows);
  }
  void operator()(const Oja& op) const {
    rule(op.delta, op.pre, op.post, op.rate);
    finite("beta", {op.beta});
    shape("weights", op.weights, op.delta.rows, op.delta.columns);
  }
  void operator()(const Voja& op) const {
    rule(op.delta, op.pre, op.post, op.rate);
    shape("encoders", op.encoders, op.delta.rows, op.delta.columns);
    size("scale", op.scale, op.delta.rows);
    size("gate", op.gate, 1);
  }
  void operator()(const Rls& op) const {
    rule(op.delta, op.pre, op.error, 0);
    shape("inverse", op.inverse, op.delta.columns, op.delta.columns);
    contiguous("inverse", op.inverse);
  }

  void operator()(const HostStep& op) const {
    require(static_cast<bool>(op.function), "it has no function");
    require(std::ranges::none_of(op.outputs, [](const auto& output) { return output.access == Access::Read; }),
            "an output cannot have the access Read");
  }

  std::string name(const Signal& signal) const { return printable(model_.storages()[signal.storage].name); }

 private:
  void require(bool holds, std::string_view rule) const {
    if (!holds) fail<ArgumentError>("{}: {}", kind_, rule);
  }
  void size(std::string_view role, const Signal& signal, std::int64_t wanted) const {
    if (signal.size() == wanted) return;
    fail<ArgumentError>("{}: the {} '{}' has {} elements, and needs {}", kind_, role, name(signal), signal.size(),
                        wanted);
  }
  void shape(std::string_view role, const Signal& signal, std::int64_t rows, std::int64_t columns) const {
    if (signal.rows == rows && signal.columns == columns) return;
    fail<ArgumentError>("{}: the {} '{}' must be {} by {}, not {} by {}", kind_, role, name(signal), rows, columns,
                        signal.rows, signal.columns);
  }
  void contiguous(std::string_view role, const Signal& signal) const {
    if (!signal.is_contiguous()) fail<ArgumentError>("{}: the {} '{}' must be contiguous", kind_, role, name(signal));
  }
  void finite(std::string_view role, const std::vector<double>& numbers) const {
    for (const double number : numbers) {
      if (!std::isfinite(number)) fail<ArgumentError>("{}: the {} must be finite, not {}", kind_, role, number);
    }
  }
  // Returns how many elements take part.
  std::int64_t indices(std::string_view role, const std::vector<std::int64_t>& chosen, std::int64_t count) const {
    for (const std::int64_t index : chosen) {
      if (index < 0 || index >= count)
        fail<ArgumentError>("{}: the {} index {} is not one of {} elements", kind_, role, index, count);
    }
    return chosen.empty() ? count : std::ssize(chosen);
  }
  void rule(const Signal& delta, const Signal& pre, const Signal& post, double rate) const {
    contiguous("delta", delta);
    size("pre", pre, delta.columns);
    size("error or post", post, delta.rows);
    finite("rate", {rate});
  }

  const Model& model_;
  std::string_view kind_;
};

}  // namespace

void check_signal(const Model& model, const Signal& signal, std::string_view what) {
  if (signal.storage < 0 || signal.storage >= std::ssize(model.storages()))
    fail<ArgumentError>("{}: a signal is missing, or is not this model's", what);
  const Storage& storage = model.storages()[signal.storage];
  const auto is_small = [](std::int64_t n) { return n >= -Model::max_elements && n <= Model::max_elements; };
  bool fits =
      signal.rows >= 0 && signal.columns >= 0 &&
      std::ranges::all_of(
          std::array{signal.offset, signal.rows, signal.columns, signal.row_stride, signal.column_stride}, is_small) &&
      is_small(signal.size());
  if (fits && signal.size() > 0) {
    const auto [first, end] = extent_of(signal);
    fits = first >= 0 && end <= storage.size;
  }
  if (!fits) {
    fail<ArgumentError>("{}: a signal of {} by {} at {} does not lie within the {} elements of '{}'", what, signal.rows,
                        signal.columns, signal.offset, storage.size, printable(storage.name));
  }
}

void check_operator(const Model& model, const Operator& operation) {
  const std::string_view kind = name_of(operation);
  const Checker checker(model, kind);
  for (const auto& [signal, access] : uses_of(operation)) {
    check_signal(model, signal, kind);
    if (access == Access::Read) continue;
    if (model.storages()[signal.storage].is_constant)
      fail<ArgumentError>("{}: it would change the constant '{}'", kind, checker.name(signal));
    if (!has_distinct_elements(signal))
      fail<ArgumentError>("{}: the rows or columns that it writes in '{}' overlap", kind, checker.name(signal));
  }
  std::visit(checker, operation);
}

}  // namespace kernsmith::spiking
