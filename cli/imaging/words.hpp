#pragma once

#include <kernsmith/solvers/imaging.hpp>

#include "imaging_commands.hpp"

/// The meaning of the words that imaging's subcommands take. These throw UsageError.
namespace kernsmith::cli {

/// Numbers with commas or colons between them, as many as one of `counts`. `form` is for the message.
std::vector<double> parse_numbers(std::string_view flag, const std::string& text,
                                  std::initializer_list<std::size_t> counts, std::string_view form);

/// One number stands for both.
std::array<double, 2> parse_pair(std::string_view flag, const std::string& text);

/// Of --dtype; nothing if it is empty.
std::optional<DType> parse_pixel_type(const std::string& word);

/// Also throws FileError, for the mask.
imaging::MatchOptions parse_match_options(const FrameFlags& flags, const Device& device);

/// Refuses a path that has none of these suffixes, or that names one of `inputs`. Throws FileError if it cannot be
/// written.
void check_output(std::string_view flag, const std::string& path, const std::vector<std::string_view>& suffixes,
                  const std::vector<std::string>& inputs);

}  // namespace kernsmith::cli
