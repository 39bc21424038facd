#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace kernsmith {

/// What a device is, and its limits.
struct DeviceInfo {
  std::string id;            ///< What opens it: "cuda:0", "opencl:1" or "cpu".
  std::string name;          ///< The maker's name for it.
  std::string architecture;  ///< Such as "sm_90", or the OpenCL platform.
  std::string driver;
  bool is_gpu = false;
  bool has_float64 = true;
  bool has_float16 = true;    ///< Arithmetic in half precision. Every device can store halves.
  bool has_addresses = true;  ///< Memory has addresses, which can be stored in a kernel's structs.
  bool shares_host_memory = false;
  std::uint64_t memory = 0;          ///< In bytes.
  std::uint64_t max_allocation = 0;  ///< Of one buffer, in bytes.
  std::uint64_t max_shared = 0;      ///< Static and dynamic shared memory of one block, in bytes.
  std::uint32_t compute_units = 1;
  std::uint32_t max_block_threads = 1024;
  std::array<std::uint64_t, 3> max_block{1024, 1024, 64};
  std::array<std::uint64_t, 3> max_grid{2147483647, 65535, 65535};
  /// CUDA source can use warp operations, and a block that has started runs on while later ones wait for it.
  bool has_warps = true;
  bool has_texture_hardware = false;
  /// The size of the vectors that kernels can declare with `__attribute__((vector_size(N)))`; 0 if they cannot.
  std::uint32_t vector_bytes = 0;
};

/// What a compiled kernel needs. A figure that the back end does not report is unset.
struct KernelAttributes {
  std::optional<std::uint32_t> registers;      ///< For each thread.
  std::optional<std::uint64_t> static_shared;  ///< For each block, in bytes.
  std::optional<std::uint64_t> local_memory;   ///< For each thread, in bytes.
  std::uint32_t max_block_threads = 1024;
  std::uint32_t best_block_threads = 256;  ///< The block size that keeps the device fullest.
};

}  // namespace kernsmith
