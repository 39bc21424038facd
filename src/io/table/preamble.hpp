#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "io/table/dialect.hpp"
#include "io/table/lines.hpp"

namespace kernsmith::io {

/// Whether `cell` is a word that stands for a missing number, such as "NA".
bool is_missing_value(std::string_view cell);

/// The first line above the rows that could be a faulty row, and not a title or a header; null if there is none.
const Line* find_faulty_row(const Lines& lines, const Dialect& dialect, std::size_t columns);

/// A warning if the lines above the rows hint at another reading of the table; else empty.
std::string preamble_doubt(const Lines& lines, const Dialect& dialect, std::size_t columns);

}  // namespace kernsmith::io
