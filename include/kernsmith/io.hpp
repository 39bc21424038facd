#pragma once

#include <iosfwd>
#include <kernsmith/array.hpp>
#include <kernsmith/load_options.hpp>

namespace kernsmith {

/// Reads a .npy, .npz, PNG, TIFF, BMP, JPEG or text table into a contiguous array. "FILE.npz:NAME" picks one array of
/// an archive. Throws FileError.
Array load(const std::string& path, const Device& device = Device::best(), const LoadOptions& options = {});

/// Writes the format that the suffix names, whole or not at all. Throws FileError.
void save(const std::string& path, const Array& array);

/// Writes a .npz with several arrays.
void save(const std::string& path, const std::vector<std::pair<std::string, Array>>& arrays);

/// Writes its type and shape, and then a line for each row; of more than 1,000 elements, only the first and last five.
std::ostream& operator<<(std::ostream& stream, const Array& array);

}  // namespace kernsmith
