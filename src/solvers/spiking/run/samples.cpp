#include "solvers/spiking/run/samples.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::spiking {

void Samples::append(const SampleGroup& group, const std::byte* rows, std::int64_t count) {
  const std::lock_guard lock(mutex_);
  const std::size_t pitch = group.width * size_of(dtype_);
  for (const std::size_t probe : group.probes) {
    List& list = lists_[probe];
    const std::size_t size = model_.probes()[probe].signal.size() * size_of(dtype_);
    for (std::int64_t row = 0; row < count; ++row)
      list.bytes.insert(list.bytes.end(), rows + row * pitch, rows + row * pitch + size);
    list.count += count;
    rows += size;
  }
}

Array Samples::get(std::size_t probe, bool forgets) {
  if (probe >= lists_.size())
    fail<ArgumentError>("the model has {}, and none at position {}", format_count(lists_.size(), "probe"), probe);
  const std::lock_guard lock(mutex_);
  Shape shape{lists_[probe].count};
  for (const std::int64_t extent : *model_.probes()[probe].shape) shape.push_back(extent);
  Array array = asarray(lists_[probe].bytes.data(), dtype_, shape, Device("cpu"));
  if (forgets) lists_[probe] = {};
  return array;
}

void Samples::clear() {
  const std::lock_guard lock(mutex_);
  for (List& list : lists_) list = {};
}

}  // namespace kernsmith::spiking
