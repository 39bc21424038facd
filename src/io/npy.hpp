#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "io/host_array.hpp"
#include "io/input_file.hpp"
#include "io/npy_header.hpp"

namespace kernsmith::io {

/// Reads exactly the next `count` bytes, or throws.
using ReadNext = std::function<void(void* destination, std::size_t count)>;
ReadNext reading_from(const InputFile& file, std::uint64_t offset);

/// Reads a .npy of `size` bytes. Throws Refusal, also if its type is not the `wanted` one.
HostArray read_npy(const ReadNext& read, std::uint64_t size, std::optional<DType> wanted);
/// The same in two steps.
NpyHeader read_npy_header(const ReadNext& read, std::uint64_t size, std::optional<DType> wanted = {});
HostArray read_npy_elements(const ReadNext& read, const NpyHeader& header);

/// Reads all of a .npy, and gives its pickle if it holds Python objects. Throws Refusal.
std::optional<std::vector<char>> read_npy_pickle(const ReadNext& read, std::uint64_t size);

void write_npy(const std::string& path, const HostArray& array);

}  // namespace kernsmith::io
