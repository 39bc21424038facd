#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/host_array.hpp"
#include "io/input_file.hpp"

namespace kernsmith::io {

struct NamedArray {
  std::string name;
  const HostArray* array;
};

/// Throws Refusal if this build cannot read and write .npz.
void require_npz_support();

/// Reads the array called `name`, or with no name the only one. Throws Refusal.
HostArray read_npz(const InputFile& file, const std::string& name, std::optional<DType> wanted);

/// The pickle in the member called `name`; unset if there is no such member, or it holds numbers. Throws Refusal.
std::optional<std::vector<char>> read_npz_pickle(const InputFile& file, const std::string& name);

/// Writes without compression, as numpy.savez does. Throws Refusal or FileError.
void write_npz(const std::string& path, const std::vector<NamedArray>& arrays);

}  // namespace kernsmith::io
