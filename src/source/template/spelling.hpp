#pragma once

#include <string>

#include "source/template/object.hpp"

namespace kernsmith::source::templates {

/// Python's `str`, but with C's words for booleans, infinities and NaN. Throws Problem for `none`, and for what
/// Python would print as an address.
std::string spell(const Object& object);

/// Python's `repr`, with the same differences.
std::string spell_quoted(const Object& object);

/// The shortest digits that read back to `value`, always with a point or an exponent.
std::string spell_float(double value);

/// `number` as it must be written before C's suffix `f`, with that suffix: "2" gives "2.0f", "NAN" stays.
std::string with_float_suffix(std::string number, char suffix);

}  // namespace kernsmith::source::templates
