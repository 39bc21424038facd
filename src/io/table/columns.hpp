#pragma once

#include <kernsmith/load_options.hpp>

#include "io/host_array.hpp"

/// What `read_columns` is made of. These throw Refusal.
namespace kernsmith::io {

std::vector<Column> pick_columns(const HostArray& array, const TableHeading& heading,
                                 const std::vector<std::string>& picks);

std::vector<Column> read_table_columns(std::string bytes, const std::string& path, bool named_csv,
                                       const LoadOptions& options, const std::vector<std::string>& picks);

}  // namespace kernsmith::io
