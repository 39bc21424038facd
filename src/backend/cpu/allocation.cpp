#include "backend/cpu/allocation.hpp"

#include <map>
#include <mutex>

namespace kernsmith::backend::cpu {
namespace {

struct Register {
  std::mutex mutex;
  std::map<std::uint64_t, Allocation::Exposed> entries;
};

Register& the_register() {
  static auto* const only = new Register;
  return *only;
}

}  // namespace

Allocation::Allocation(std::size_t bytes) : pages_(bytes), capacity_(bytes) {
  address = reinterpret_cast<std::uint64_t>(pages_.data());
}

void Allocation::expose(std::size_t bytes) const {
  const std::lock_guard lock(the_register().mutex);
  the_register().entries.erase(address);
  if (bytes > 0) the_register().entries[address] = {address, bytes, capacity_};
}

std::vector<Allocation::Exposed> Allocation::exposed() {
  const std::lock_guard lock(the_register().mutex);
  std::vector<Exposed> all;
  for (const auto& [address, entry] : the_register().entries) all.push_back(entry);
  return all;
}

}  // namespace kernsmith::backend::cpu
