#pragma once

#include <kernsmith/load_options.hpp>
#include <string>

#include "io/host_array.hpp"

namespace kernsmith::io {

/// Reads a text table by the rules in docs/files.md; `path` is for warnings. Throws Refusal.
HostArray read_table(std::string bytes, const std::string& path, bool named_csv, const LoadOptions& options,
                     TableHeading* heading = nullptr);

/// Throws Refusal for a shape that a table would lose.
void check_table_writable(const Shape& shape);

void write_table(const std::string& path, const HostArray& array, char separator);

}  // namespace kernsmith::io
