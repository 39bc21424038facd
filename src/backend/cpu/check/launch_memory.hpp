#pragma once

#include <map>
#include <mutex>

#include "backend/cpu/check/areas.hpp"
#include "backend/cpu/check/sites.hpp"
#include "backend/cpu/module.hpp"

namespace kernsmith::backend::cpu {

/// What the checker keeps for one loaded program.
struct CheckedCode {
  CheckedCode(std::string image, std::uint64_t base) : sites(std::move(image), base) {}

  struct SharedVariable {
    Named name;
    std::size_t bytes;
    std::unique_ptr<FencedMemory> memory;
  };

  std::mutex mutex;  ///< Held during a launch.
  Sites sites;
  std::vector<Named> variables;
  /// The program keeps their addresses from one launch to the next.
  FencedMemory dynamic_shared{max_shared_bytes};
  std::map<const void*, SharedVariable> shared;
};

/// The memory of one checked launch. Each array is copied into fenced memory of its own, unless it overlaps another, or
/// the kernel may also reach it through a stored address.
class LaunchMemory {
 public:
  /// Changes the `addresses` of the arguments to match.
  LaunchMemory(const HostFunction& function, const LaunchShape& shape, std::span<const Argument> arguments,
               std::span<std::uint64_t> addresses);

  /// The place of a `__shared__` variable.
  void* shared_variable(const void* model, std::size_t bytes, Named name);
  /// Whether an access goes to the original of a copy, so that one of the two would be out of date.
  bool misses_a_copy(std::uint64_t address, bool writes) const;
  void copy_back() const;

  Areas areas;

 private:
  struct Copy {
    const Area* area;
    std::uint64_t origin;
  };

  void add_exposed();
  void add_copy(std::span<const std::size_t> group, std::span<std::uint64_t> addresses);

  const HostFunction& function_;
  std::span<const Argument> arguments_;
  std::list<FencedMemory> fenced_;
  std::vector<Copy> copies_;
  std::vector<Named> with_addresses_;  ///< What the kernel could store an address in.
};

}  // namespace kernsmith::backend::cpu
