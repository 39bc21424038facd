#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "source/template/arguments.hpp"
#include "source/template/object.hpp"

namespace kernsmith::source::templates {

/// One conversion of Python's `%` or `str.format`.
struct FormatSpec {
  char fill = ' ';
  char align = 0;  ///< One of "<>^=", or zero for the default.
  char sign = 0;   ///< '+', ' ' or zero.
  bool alternate = false;
  int width = 0;
  int precision = -1;
  char type = 0;
};

/// Reads the flags, width, precision and type that follow `%` or `%(NAME)`, and moves `at` past them.
std::optional<FormatSpec> parse_percent_spec(std::string_view text, std::size_t& at);

/// Fills a `%(NAME)...` placeholder. Unlike Python, loses no digits unless a precision asks for that.
std::string format_placeholder(const Object& value, FormatSpec spec);

/// Python's `pattern % operand`.
std::string format_percent(std::string_view pattern, const Object& operand);

/// Python's `pattern.format(...)`.
std::string format_braces(std::string_view pattern, const Arguments& arguments);

/// Python's `round(value, decimals)`.
double round_decimal(double value, int decimals);

}  // namespace kernsmith::source::templates
