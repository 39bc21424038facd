#pragma once

#include <utility>

#include "commands.hpp"

/// The meaning of the words on a command line. All of these throw UsageError.
namespace kernsmith::cli {

/// The two sides of NAME=VALUE. `what` is the form, for the message.
std::pair<std::string, std::string> split_assignment(const std::string& word, std::string_view what);

/// Whole numbers between any of `separators`; nothing if `text` holds anything else.
std::optional<Shape> parse_extents(std::string_view text, std::string_view separators);

/// A whole number, also as 0x10 or 1e6; nothing if `text` is not one.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// A number, also as 2.5f, inf or nan; nothing if `text` is not one.
std::optional<double> parse_real(std::string_view text);

/// Numbers with commas or colons between them, as many as one of `counts`. `form` is for the message.
std::vector<double> parse_numbers(std::string_view flag, const std::string& text,
                                  std::initializer_list<std::size_t> counts, std::string_view form);

/// The names between commas or blanks, as in --columns x,y,z.
std::vector<std::string> parse_names(std::string_view text);

/// Of --dtype; nothing if it is empty.
std::optional<DType> parse_precision(const std::string& word);

Geometry parse_geometry(const RunFlags& flags);
LoadOptions parse_load_options(const TableFlags& flags);

/// A number, a truth value or a list in square brackets. Anything else is code, and stays as it was typed.
Value parse_value(std::string_view text, int depth = 0);

/// The pieces between the commas that are outside brackets.
std::vector<std::string_view> split_list(std::string_view text);

/// Also throws what Program does.
Program open_program(const ProgramFlags& flags);
/// With the geometry, and the counts after `local:`, as formulas. Also throws FileError.
Tunable open_tunable(const RunFlags& flags);
/// Where the tunings of a file go by default.
inline std::string tunings_of(const std::string& file) { return file + ".tuned.json"; }
Device open_device(const std::string& id, bool needs_float64 = false);

}  // namespace kernsmith::cli
