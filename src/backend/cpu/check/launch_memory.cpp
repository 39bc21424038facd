#include "backend/cpu/check/launch_memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "backend/cpu/allocation.hpp"

namespace kernsmith::backend::cpu {

LaunchMemory::LaunchMemory(const HostFunction& function, const LaunchShape& shape, std::span<const Argument> arguments,
                           std::span<std::uint64_t> addresses)
    : function_(function), arguments_(arguments) {
  CheckedCode& code = *function.checked;
  for (const Named& variable : code.variables)
    areas.add({variable.begin, variable.end, variable.begin, variable.end, {variable}});
  for (auto& [model, variable] : code.shared) areas.add(*variable.memory, variable.bytes, variable.name, true);
  areas.add(code.dynamic_shared, shape.shared, {}, true);
  add_exposed();

  std::vector<std::size_t> movable;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Named name{function.parameters[i].name, addresses[i], addresses[i] + arguments[i].size,
                     function.parameters[i].size};
    if (arguments[i].kind == Argument::Local) {
      addresses[i] = areas.add(fenced_.emplace_back(arguments[i].size), arguments[i].size, name, true).begin -
                     code.dynamic_shared.begin();
    } else if (arguments[i].kind != Argument::Pointer || arguments[i].region.memory == nullptr ||
               arguments[i].size == SIZE_MAX) {
      continue;
    } else if (Area* in_place = areas.find(arguments[i].region.memory->address)) {
      in_place->names.insert(in_place->names.begin(), name);
    } else {
      movable.push_back(i);
    }
  }
  std::sort(movable.begin(), movable.end(), [&](std::size_t a, std::size_t b) { return addresses[a] < addresses[b]; });
  for (std::size_t first = 0, next = 0; first < movable.size(); first = next) {
    for (std::uint64_t end = 0; next < movable.size() && (next == first || addresses[movable[next]] < end); ++next)
      end = std::max(end, addresses[movable[next]] + arguments[movable[next]].size);
    add_copy(std::span(movable).subspan(first, next - first), addresses);
  }
  std::copy_if(code.variables.begin(), code.variables.end(), std::back_inserter(with_addresses_),
               [](const Named& each) { return each.element_size % 8 == 0; });
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = function.parameters[i];
    const bool is_array = arguments[i].kind == Argument::Pointer && arguments[i].size != SIZE_MAX;
    if (is_array && !parameter.is_const && parameter.size % 8 == 0 &&
        (!parameter.dtype || parameter.dtype == DType::UInt64))
      with_addresses_.push_back({"", addresses[i], addresses[i] + arguments[i].size});
  }
}

void LaunchMemory::add_exposed() {
  for (const auto& [address, bytes, capacity] : Allocation::exposed()) {
    const std::uint64_t page = getpagesize();
    areas.add(
        {address / page * page, address + capacity + page, address, address + bytes, {{"", address, address + bytes}}});
  }
}

void LaunchMemory::add_copy(std::span<const std::size_t> group, std::span<std::uint64_t> addresses) {
  const std::uint64_t origin = addresses[group[0]];
  std::size_t bytes = 0;
  for (const std::size_t i : group) bytes = std::max(bytes, addresses[i] + arguments_[i].size - origin);
  Area& area = areas.add(fenced_.emplace_back(bytes, origin), bytes, {}, false);
  area.names.clear();
  area.may_be_written = false;
  for (const std::size_t i : group) {
    const Parameter& parameter = function_.parameters[i];
    addresses[i] += area.begin - origin;
    area.names.push_back({parameter.name, addresses[i], addresses[i] + arguments_[i].size, parameter.size});
    area.may_be_written |= !parameter.is_const;
  }
  std::memcpy(reinterpret_cast<void*>(area.begin), reinterpret_cast<const void*>(origin), bytes);
  copies_.push_back({&area, origin});
}

void* LaunchMemory::shared_variable(const void* model, std::size_t bytes, Named name) {
  auto& known = function_.checked->shared;
  if (!known.contains(model)) {
    auto memory = std::make_unique<FencedMemory>(bytes);
    areas.add(*memory, bytes, name, true);
    known.emplace(model, CheckedCode::SharedVariable{std::move(name), bytes, std::move(memory)});
  }
  return reinterpret_cast<void*>(known.at(model).memory->begin());
}

bool LaunchMemory::misses_a_copy(std::uint64_t address, bool writes) const {
  return std::any_of(copies_.begin(), copies_.end(), [&](const Copy& copy) {
    return address - copy.origin < copy.area->end - copy.area->begin && (writes || copy.area->may_be_written);
  });
}

void LaunchMemory::copy_back() const {
  // An address that the kernel has stored must lead to the array itself.
  for (const Named& holder : with_addresses_) {
    for (std::uint64_t at = (holder.begin + 7) / 8 * 8; at + 8 <= holder.end; at += 8) {
      std::uint64_t& word = *reinterpret_cast<std::uint64_t*>(at);
      const auto leads_into = [&](const Copy& copy) { return word >= copy.area->begin && word <= copy.area->end; };
      if (const auto copy = std::find_if(copies_.begin(), copies_.end(), leads_into); copy != copies_.end())
        word += copy->origin - copy->area->begin;
    }
  }
  for (const auto& [area, origin] : copies_) {
    if (area->may_be_written)
      std::memcpy(reinterpret_cast<void*>(origin), reinterpret_cast<const void*>(area->begin), area->end - area->begin);
  }
}

}  // namespace kernsmith::backend::cpu
