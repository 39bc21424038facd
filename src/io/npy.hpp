#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "io/host_array.hpp"

namespace kernsmith::io {

/// Reads exactly the next `count` bytes, or throws.
using ReadNext = std::function<void(void* destination, std::size_t count)>;

/// Reads a .npy of `size` bytes. Throws Refusal, also if its type is not the `wanted` one.
HostArray read_npy(const ReadNext& read, std::uint64_t size, std::optional<DType> wanted);

/// Reads all of a .npy, and gives its pickle if it holds Python objects. Throws Refusal.
std::optional<std::vector<char>> read_npy_pickle(const ReadNext& read, std::uint64_t size);

void write_npy(const std::string& path, const HostArray& array);

}  // namespace kernsmith::io
