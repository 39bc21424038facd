#include "solvers/scattering/evaluator.hpp"

#include <algorithm>
#include <bit>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/scattering/legendre.hpp"
#include "solvers/scattering/split.hpp"

namespace kernsmith::scattering {
namespace {

// So many results are written straight into the host's memory, which takes less time than starting a copy.
constexpr std::size_t max_direct = 1 << 15;

// Adds up the parts of one set, and divides by its weight.
template <class Real>
void gather(Means& means, std::size_t set, const Real* rows, int parts, std::size_t count) {
  const std::size_t length = ks_totals + (means.f1.empty() ? count : 2 * count);
  std::array<double, ks_totals>& totals = means.totals[set];
  for (int part = 0; part < parts; ++part) {
    for (int k = 0; k < ks_totals; ++k) totals[k] += rows[part * length + k];
  }
  const double share = 1 / totals[ks_total_weight];
  for (int k = ks_total_volume; k < ks_totals; ++k) totals[k] *= share;
  for (int part = 0; part < parts; ++part) {
    const Real* row = rows + part * length + ks_totals;
    for (std::size_t i = 0; i < count; ++i) means.f2[set * count + i] += row[i] * share;
    if (means.f1.empty()) continue;
    for (std::size_t i = 0; i < count; ++i) means.f1[set * count + i] += row[count + i] * share;
  }
}

}  // namespace

void Evaluator::Staging::reserve(std::size_t bytes, const Device& device) {
  if (there && there->size() >= bytes) return;
  there.reset();
  host.emplace(std::bit_ceil(bytes), device);
  direct.reset();
  if (const std::size_t size = host->size(); device.info().has_addresses) {
    const auto address = reinterpret_cast<std::uint64_t>(host->data());
    const auto owner = std::make_shared<PinnedBuffer>(*host);
    direct = View::at(address, DType::UInt8, {static_cast<std::int64_t>(size)}, {1}, device, owner).buffer();
  }
  there.emplace(host->size(), device);
}

const Kernel& Evaluator::kernel_for(const Definition& model, const Form& form) {
  const std::tuple key(&model, form.dtype, form.is_2d);
  if (const auto found = kernels_.find(key); found != kernels_.end()) return found->second;
  const Program program = make_program(model, form);
  for (const auto& [name, table] : model.tables) program.set(name, upload_reals(table, device_, form.dtype), device_);
  return kernels_.emplace(key, program.kernel("ks_scatter", device_)).first->second;
}

const View& Evaluator::nodes_for(const Form& form, double phase) {
  Ladder& ladder = ladders_[{form.dtype, form.smallest_rule}];
  ladder.next_size = std::max(ladder.next_size, form.smallest_rule);
  // One more than is needed here, since the kernel rounds otherwise.
  const int largest = ks_next_rule(rule_size(form, phase), form.smallest_rule);
  for (; ladder.next_size <= largest; ladder.next_size = ks_next_rule(ladder.next_size, form.smallest_rule)) {
    const std::vector<Node> rule = half_legendre_rule(ladder.next_size);
    for (const auto member : {&Node::cosine, &Node::sine, &Node::weight}) {
      for (const Node& node : rule) ladder.numbers.push_back(node.*member);
    }
    ladder.view.reset();
  }
  if (!ladder.view) ladder.view = upload_reals(ladder.numbers, device_, form.dtype);
  return *ladder.view;
}

std::pair<View, View> Evaluator::upload(const Packing& packing, DType dtype) {
  const auto size = static_cast<std::int64_t>(size_of(dtype));
  const std::int64_t start = (std::ssize(packing.integers) + 1) / 2 * 8;
  const std::int64_t bytes = start + std::ssize(packing.numbers) * size;
  input_.reserve(bytes, device_);
  std::byte* const host = input_.host->data();
  std::ranges::copy(packing.integers, reinterpret_cast<int*>(host));
  if (dtype == DType::Float64) {
    std::ranges::copy(packing.numbers, reinterpret_cast<double*>(host + start));
  } else {
    std::ranges::copy(packing.numbers, reinterpret_cast<float*>(host + start));
  }
  device_.queue().upload(View(*input_.there, DType::UInt8, {bytes}), *input_.host);
  return {View(*input_.there, DType::Int32, {std::ssize(packing.integers)}),
          View(*input_.there, dtype, {std::ssize(packing.numbers)}, {size}, start)};
}

std::string Evaluator::explain_invalid(const Part& part, const Set& set) const {
  std::vector<std::string> values;
  values.reserve(part.slots.size());
  for (const std::size_t slot : part.slots)
    values.push_back(fmt::format("{} = {:g}", composition_.slots[slot].name, set[slot]));
  return fmt::format("{} is not valid for {}{}{}", printable(part.model->name), join(values, ", "),
                     part.model->needs.empty() ? "" : "; it needs ", part.model->needs);
}

Means Evaluator::evaluate(const Part& part, Batch& batch, std::span<const int> radius_modes, bool with_amplitude,
                          const Grid& grid, const IntensityOptions& options) {
  const Definition& model = *part.model;
  const Form form(model, device_, options.dtype, grid.is_2d());
  Packing packing(composition_, part, form);
  std::vector<std::size_t> packed;
  for (std::size_t i = 0; i < batch.sets.size(); ++i) {
    if (!batch.problems[i].empty()) continue;
    try {
      packing.add(batch.sets[i], radius_modes.empty() ? 0 : radius_modes[i], options.cutoff, grid.largest());
      packed.push_back(i);
    } catch (const ArgumentError& error) {
      batch.problems[i] = error.what();
    }
  }
  const std::size_t count = grid.size(), all = batch.sets.size() * count;
  Means means{std::vector<double>(all), std::vector<double>(with_amplitude ? all : 0),
              decltype(Means::totals)(batch.sets.size())};
  if (packed.empty()) return means;

  const Split split = choose_split(model, form, packing.extent, grid, packed.size(), device_.info());
  const Kernel& kernel = kernel_for(model, form);
  const View& q = grid.on(device_, form.dtype);
  const View& nodes = form.averages ? nodes_for(form, packing.extent.diameter * grid.largest()) : q;
  const std::size_t length = split.parts * (ks_totals + (with_amplitude ? 2 * count : count));
  output_.reserve(packed.size() * length * size_of(form.dtype), device_);
  const bool is_direct = output_.direct && (packed.size() * length <= max_direct || device_.info().shares_host_memory);
  const View results(is_direct ? *output_.direct : *output_.there, form.dtype,
                     {static_cast<std::int64_t>(packed.size() * length)});
  const auto [sets, numbers] = upload(packing, form.dtype);
  const Queue queue = device_.queue();
  for (std::int64_t first = 0; first < split.blocks; first += split.blocks_per_launch) {
    // Work that is queued could not be interrupted.
    if (first > 0) queue.synchronize();
    kernel({.grid = std::min(split.blocks_per_launch, split.blocks - first), .block = form.block, .label = model.name},
           first, count, split.tiles, split.parts, split.spread, int{with_amplitude}, options.cutoff, q, sets, numbers,
           nodes, results);
  }
  is_direct ? queue.synchronize() : queue.download(*output_.host, results);
  const std::byte* const rows = output_.host->data();
  for (std::size_t k = 0; k < packed.size(); ++k) {
    const std::size_t set = packed[k];
    if (form.dtype == DType::Float64) {
      gather(means, set, reinterpret_cast<const double*>(rows) + k * length, split.parts, count);
    } else {
      gather(means, set, reinterpret_cast<const float*>(rows) + k * length, split.parts, count);
    }
    if (!(means.totals[set][ks_total_weight] > 0)) batch.problems[set] = explain_invalid(part, batch.sets[set]);
  }
  return means;
}

}  // namespace kernsmith::scattering
