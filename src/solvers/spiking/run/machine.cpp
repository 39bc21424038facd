#include "solvers/spiking/run/machine.hpp"

#include <algorithm>
#include <cmath>

#include "solvers/spiking/run/kernels.hpp"

namespace kernsmith::spiking {

static constexpr int longest_chunk = 1024;
static constexpr double most_ring_bytes = 8 << 20;

static View new_view(const Device& device, DType dtype, std::int64_t count, const void* start = nullptr,
                     std::size_t bytes = 0) {
  const Shape shape{std::max<std::int64_t>(count, 1)};
  View view(Buffer(byte_size(dtype, shape), device), dtype, shape);
  if (bytes > 0) device.queue().upload(view.slice(0, 0, bytes / size_of(dtype)), start, bytes);
  return view;
}

Machine::Machine(const Model& model, const Device& device, const Target& target,
                 const std::function<void(const Batch&)>& host)
    : device_(device), target_(target), plan_(device, {.name = "step"}) {
  Tables tables(target.dtype);
  step_ = lower_model(model, target, tables);
  place_rings(tables.size());
  const auto words = [&](const std::vector<int>& list) {
    return new_view(device, DType::Int32, std::ssize(list), list.data(), list.size() * sizeof(int));
  };
  arena_ = new_view(device, dtype(), sample_rings_.back(), tables.image().data(), tables.image().size());
  weights_ = new_view(device, dtype(), std::ssize(tables.sources()), tables.weights().data(), tables.weights().size());
  sources_ = words(tables.sources());
  records_ = words(std::exchange(step_.records, {}));
  schedule_ = words(std::vector<int>(ks_schedule_header + std::size_t(capacity_) * step_.slots));
  faults_ = words(std::vector<int>(2 * ks_fault_size));

  plan_.record([&] {
    for (const Batch& batch : step_.batches) {
      if (batch.worker.kind == Kind::Host) {
        plan_.host([host, &batch] { host(batch); }, batch.label);
      } else {
        launch(batch, fault());
      }
    }
  });
}

void Machine::place_rings(Address first) {
  double width = step_.feed_width + step_.slots;
  for (const SampleGroup& group : step_.groups) width += group.width / group.every;
  capacity_ =
      static_cast<int>(std::clamp<double>(most_ring_bytes / (width * double(number_size()) + 1), 1, longest_chunk));
  feed_ring_ = first;
  std::int64_t next = first + std::int64_t{capacity_} * step_.feed_width;
  for (const SampleGroup& group : step_.groups) {
    sample_rings_.push_back(static_cast<Address>(next));
    next += std::min<std::int64_t>(capacity_, std::llround(capacity_ / group.every) + 2) * group.width;
  }
  check_reach(next);
  sample_rings_.push_back(static_cast<Address>(next));
}

void Machine::launch(const Batch& batch, const View& fault) const {
  if (batch.teams + batch.singles == 0) return;
  kernel_for(batch.worker, target_, device_)(geometry_for(batch, target_, device_),
                                             records_->slice(0, batch.first_word, {}), batch.teams, batch.singles,
                                             *arena_, *sources_, *weights_, *schedule_, plan_.counter(), fault);
}

// What only a witness computes stops no run.
void Machine::witness() const { launch(step_.witness, faults_->slice(0, ks_fault_size, {})); }

std::vector<double> Machine::download(Range range) const {
  std::vector<std::byte> bytes(range.size() * number_size());
  if (!bytes.empty()) device_.queue().download(bytes.data(), bytes.size(), arena(range));
  std::vector<double> values(range.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = Numbers{bytes.data(), dtype()}.get(i);
  return values;
}

void Machine::upload(Address first, std::span<const double> values) const {
  if (values.empty()) return;
  std::vector<std::byte> bytes(values.size() * number_size());
  for (std::size_t i = 0; i < values.size(); ++i) Numbers{bytes.data(), dtype()}.set(i, values[i]);
  device_.queue().upload(arena({first, first + static_cast<int>(values.size())}), bytes.data(), bytes.size());
}

}  // namespace kernsmith::spiking
