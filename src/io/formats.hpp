#pragma once

#include <kernsmith/load_options.hpp>
#include <string>
#include <utility>
#include <vector>

#include "io/host_array.hpp"
#include "io/pickle.hpp"

namespace kernsmith::io {

/// Reads a .npy, .npz, image or text table, told apart by content. "FILE.npz:NAME" picks one array of an archive.
/// A text table also fills in `heading`. Throws FileError.
HostArray read_array(const std::string& path, const LoadOptions& options = {}, TableHeading* heading = nullptr);

/// The columns that `picks` name, by their headers or by numbers from 1. An empty pick is the only column. A text table
/// may have labels in other columns, and gives NaN where a value is missing. Throws FileError.
std::vector<Column> read_columns(const std::string& path, const std::vector<std::string>& picks,
                                 const LoadOptions& options = {});

/// A dict that numpy.savez has put into an archive, and what follows "FILE.npz:" in the path.
struct PickledMember {
  Pickle pickle;
  std::string picked;
};
/// Unset unless the file is an archive whose member `name` holds Python objects. Throws FileError.
std::optional<PickledMember> read_pickled(const std::string& path, const std::string& name);

/// Writes the format that the suffix names, whole or not at all. "FILE.npz:NAME" names the archive's one array.
/// Throws FileError.
void write_array(const std::string& path, const HostArray& array);

/// Writes a .npz with several arrays, whole or not at all. Throws FileError.
void write_archive(const std::string& path, const std::vector<std::pair<std::string, HostArray>>& arrays);

/// Throws the FileError that `write_array` would for the suffix, type or shape, so that it can come before the work.
void check_writable(const std::string& path, DType dtype, const Shape& shape);

/// Whether its suffix is that of a TIFF.
bool names_tiff(const std::string& path);

/// A line for each row, with the fewest digits that read back to the same values.
std::string format_table(const HostArray& array, char separator = ' ');

/// `array` as `dtype`. Throws ArgumentError, naming the first element that would change beyond rounding.
HostArray convert(const HostArray& array, DType dtype);

}  // namespace kernsmith::io
