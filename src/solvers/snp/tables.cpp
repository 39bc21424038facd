#include "solvers/snp/tables.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/common/kernel_source.hpp"

namespace kernsmith::snp::detail {
namespace {

// With one more, so that no array is empty.
template <class T>
Array upload_records(std::vector<T> records, const Device& device) {
  records.emplace_back();
  return asarray(records, device);
}

}  // namespace

void check_range(std::string_view name, std::int64_t value, std::int64_t least, std::int64_t most) {
  if (value < least || value > most) fail<ArgumentError>("{} is {}; expected {} to {}", name, value, least, most);
}

DeviceTables::DeviceTables(const Tables& tables, std::int64_t max_spikes, const Device& device)
    : neurons_(upload_records(tables.neurons, device)),
      rules_(upload_records(tables.rules, device)),
      terms_(upload_records(tables.terms, device)),
      synapses_(upload_records(tables.synapses, device)),
      trains_(upload_records(tables.trains, device)),
      start_(asarray(tables.start, device)),
      size_(tables.size()),
      max_spikes_(max_spikes),
      has_delays_(tables.has_delays) {
  check_range("snp: max_spikes", max_spikes, 0, INT32_MAX);
  for (std::size_t i = 0; i < tables.neurons.size(); ++i) {
    if (tables.kinds[i] == NeuronKind::Regular && tables.start[i] > max_spikes) {
      fail<ArgumentError>("snp: neuron '{}' starts with {} spikes, and max_spikes is {}", printable(tables.names[i]),
                          tables.start[i], max_spikes);
    }
  }
}

Kernel DeviceTables::kernel(const char* name, const char* file, int team) const {
  solvers::KernelSource source("snp", DType::Float32);
  source.number("KS_DELAYS", int{has_delays_}).number("KS_TEAM", team);
  return source.kernel(name, {"base/philox.h", "common/random.h", "step.h", file}, start_.device());
}

}  // namespace kernsmith::snp::detail
