#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/spiking/model/accesses.hpp"

namespace kernsmith::spiking {

Signal Signal::slice(std::int64_t start, std::int64_t stop, std::int64_t step) const {
  if (start < 0 || stop < start || stop > columns || step < 1 || step > Model::max_elements)
    fail<ArgumentError>("a signal of {} columns has no slice from {} to {} in steps of {}", columns, start, stop, step);
  return {storage,    offset + start * column_stride,
          rows,       (stop - start + step - 1) / step,
          row_stride, column_stride * step};
}

Signal Signal::row(std::int64_t index) const {
  if (index < 0 || index >= rows) fail<ArgumentError>("a signal of {} rows has no row {}", rows, index);
  return {storage, offset + index * row_stride, 1, columns, row_stride, column_stride};
}

Model::Model(double dt) : dt_(dt) {
  if (!(dt >= 0) || !std::isfinite(dt)) fail<ArgumentError>("a model's dt must be finite and 0 or more, not {}", dt);
}

Signal Model::store(std::string name, std::int64_t rows, std::int64_t columns, std::vector<double> values,
                    bool is_constant) {
  if (rows < 0 || columns < 0 || rows > max_elements || columns > max_elements || rows * columns > max_elements) {
    fail<ArgumentError>("the signal '{}' cannot be {} by {}; it may have up to {} elements", printable(name), rows,
                        columns, max_elements);
  }
  if ((is_constant || !values.empty()) && std::ssize(values) != rows * columns)
    fail<ArgumentError>("the signal '{}' is {} by {}, and got {} values", printable(name), rows, columns,
                        values.size());
  if (const auto bad = std::ranges::find_if_not(values, [](double x) { return std::isfinite(x); }); bad != values.end())
    fail<ArgumentError>("element {} of the signal '{}' is {}, and must be finite", bad - values.begin(),
                        printable(name), *bad);
  Storage storage{std::move(name), rows * columns, is_constant};
  if (is_constant || std::ranges::any_of(values, [](double x) { return x != 0; }))
    storage.values = std::make_shared<const std::vector<double>>(std::move(values));
  storages_.push_back(std::move(storage));
  return {std::ssize(storages_) - 1, 0, rows, columns, columns, 1};
}

Signal Model::variable(std::string name, std::int64_t rows, std::int64_t columns, std::vector<double> values) {
  return store(std::move(name), rows, columns, std::move(values), false);
}

Signal Model::constant(std::string name, std::vector<double> values) {
  const std::int64_t size = std::ssize(values);
  return store(std::move(name), 1, size, std::move(values), true);
}

Signal Model::constant(std::string name, std::int64_t rows, std::int64_t columns, std::vector<double> values) {
  return store(std::move(name), rows, columns, std::move(values), true);
}

void Model::add(Operator operation) {
  check_operator(*this, operation);
  operators_.push_back(std::move(operation));
}

Signal Model::lowpass(const Signal& input, double tau) {
  check_signal(*this, input, "lowpass");
  if (!(tau >= 0)) fail<ArgumentError>("lowpass: tau must be 0 or more, not {}", tau);
  const std::string name = storages_[input.storage].name;
  const double decay = tau > 0 ? std::exp(-dt_ / tau) : 0;
  const Signal output = variable(name + ".filtered", input.size()), state = variable(name + ".state", input.size());
  add(LinearFilter{input, output, state, {decay}, {1 - decay}, {decay}, 1 - decay});
  return output;
}

std::size_t Model::probe(Probe probe) {
  const std::string what = fmt::format("the probe '{}'", printable(probe.name));
  check_signal(*this, probe.signal, what);
  if (!(probe.every > 0) || !std::isfinite(probe.every))
    fail<ArgumentError>("{} cannot sample every {} steps", what, probe.every);
  if (!probe.shape) {
    const Signal& signal = probe.signal;
    probe.shape = signal.rows == 1 ? Shape{signal.columns} : Shape{signal.rows, signal.columns};
  }
  double size = 1;
  for (const std::int64_t extent : *probe.shape) size *= extent < 0 || extent > max_elements ? NAN : double(extent);
  if (probe.shape->size() > 30 || size != double(probe.signal.size())) {
    fail<ArgumentError>("{} has {} elements, which do not make the shape {} with up to 30 axes", what,
                        probe.signal.size(), format_shape(*probe.shape));
  }
  if (!probe_names_.insert(probe.name).second) fail<ArgumentError>("the model has {} already", what);
  probes_.push_back(std::move(probe));
  return probes_.size() - 1;
}

}  // namespace kernsmith::spiking
