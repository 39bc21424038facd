#pragma once

#include "backend/backend.hpp"
#include "backend/cpu/prelude/abi.h"

namespace kernsmith::backend::cpu {

/// Dynamic shared memory of a block, in bytes: that of an H100.
constexpr std::size_t max_shared_bytes = 227 << 10;

struct CheckedCode;

struct HostFunction final : Function {
  ks_entry* entry = nullptr;
  bool cooperative = false;
  bool on_one_thread = false;
  /// It may hold a lock of the C library, so that an interrupt must let its blocks end.
  bool takes_locks = false;
  /// For a checked kernel.
  CheckedCode* checked = nullptr;
  std::string name;
  std::vector<Parameter> parameters;

  KernelAttributes attributes() const override { return {.best_block_threads = cooperative ? 64U : 1024U}; }
};

std::unique_ptr<Module> load_module(const Image& image, const source::Translation& translation);

}  // namespace kernsmith::backend::cpu
