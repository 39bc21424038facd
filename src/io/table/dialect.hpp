#pragma once

#include <kernsmith/load_options.hpp>
#include <string>
#include <string_view>

#include "io/table/lines.hpp"
#include "io/table/numbers.hpp"

namespace kernsmith::io {

struct Dialect {
  char separator = ' ';
  Notation notation;
  std::string doubt;  ///< A warning to give, if the choice was only the likelier one.
};

/// What `options` leaves open is found from `lines`, which has rows. Throws Refusal if they can be read in two ways.
Dialect find_dialect(const Lines& lines, bool named_csv, const LoadOptions& options);

/// Whether the commas in `line` could be a decimal mark or thousands marks, or it has none and is a number.
bool could_be_one_number(std::string_view line);

}  // namespace kernsmith::io
