#include "solvers/spiking/run/variables.hpp"

#include <algorithm>

#include "solvers/spiking/model/accesses.hpp"

namespace kernsmith::spiking {
namespace {

// These two take the elements of a storage from `first` on.
void add_lows(const Machine& machine, std::int64_t storage, std::int64_t first, std::vector<double>& values) {
  const auto low = machine.step().homes.lows.find(storage);
  if (low == machine.step().homes.lows.end() || values.empty()) return;
  const std::vector<double> lows = machine.download(Strided{low->second}.from(first).range(std::ssize(values)));
  std::ranges::transform(values, lows, values.begin(), std::plus{});
}

void write_lows(const Machine& machine, std::int64_t storage, std::int64_t first, std::span<const double> values) {
  const auto low = machine.step().homes.lows.find(storage);
  if (low == machine.step().homes.lows.end()) return;
  std::vector<double> lows(values.size());
  std::ranges::transform(values, lows.begin(), [](double x) { return x - static_cast<float>(x); });
  machine.upload(Strided{low->second}[first], lows);
}

std::vector<double> read_extent(const Machine& machine, const Signal& signal) {
  const auto [first, end] = extent_of(signal);
  const Strided home{machine.step().homes.addresses[signal.storage]};
  std::vector<double> values = machine.download({home[first], home[end]});
  add_lows(machine, signal.storage, first, values);
  return values;
}

}  // namespace

std::vector<double> read_home(const Machine& machine, const Signal& signal) {
  if (signal.size() == 0) return {};
  std::vector<double> extent = read_extent(machine, signal);
  if (signal.is_contiguous()) return extent;
  const std::int64_t first = extent_of(signal).first;
  std::vector<double> values(signal.size());
  for (std::int64_t i = 0; i < signal.size(); ++i) values[i] = extent[signal.position(i) - first];
  return values;
}

void write_home(const Machine& machine, const Signal& signal, std::span<const double> values) {
  if (signal.size() == 0) return;
  const std::int64_t first = extent_of(signal).first;
  std::vector<double> extent;
  if (!signal.is_contiguous()) {
    extent = read_extent(machine, signal);
    for (std::int64_t i = 0; i < signal.size(); ++i) extent[signal.position(i) - first] = values[i];
    values = extent;
  }
  machine.upload(Strided{machine.step().homes.addresses[signal.storage]}[first], values);
  write_lows(machine, signal.storage, first, values);
}

std::vector<std::vector<double>> read_homes(const Machine& machine, const Model& model) {
  const Homes& homes = machine.step().homes;
  const std::vector<double> all = machine.download({0, homes.end});
  std::vector<std::vector<double>> values(model.storages().size());
  for (std::int64_t storage = 0; storage < std::ssize(values); ++storage) {
    if (model.storages()[storage].is_constant) continue;
    const auto first = all.begin() + homes.addresses[storage];
    values[storage].assign(first, first + model.storages()[storage].size);
    add_lows(machine, storage, 0, values[storage]);
  }
  return values;
}

void write_homes(const Machine& machine, const Model& model,
                 const std::function<const std::vector<double>*(std::size_t)>& values_of) {
  const Homes& homes = machine.step().homes;
  std::vector<double> all(homes.end);
  all[ks_one] = 1;
  for (std::int64_t storage = 0; storage < std::ssize(model.storages()); ++storage) {
    if (model.storages()[storage].is_constant) continue;
    const std::span home = std::span(all).subspan(homes.addresses[storage], model.storages()[storage].size);
    if (const std::vector<double>* values = values_of(storage)) std::ranges::copy(*values, home.begin());
    write_lows(machine, storage, 0, home);
  }
  machine.upload(0, all);
}

}  // namespace kernsmith::spiking
