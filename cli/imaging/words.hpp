#pragma once

#include <kernsmith/solvers/imaging.hpp>

#include "flags.hpp"
#include "imaging_commands.hpp"
#include "saves.hpp"

/// The meaning of the words that imaging's subcommands take. These throw UsageError.
namespace kernsmith::cli {

/// One number stands for both.
std::array<double, 2> parse_pair(std::string_view flag, const std::string& text);

/// Of --dtype; nothing if it is empty.
std::optional<DType> parse_pixel_type(const std::string& word);

/// Also throws FileError, for the mask.
imaging::MatchOptions parse_match_options(const FrameFlags& flags, const Device& device);

}  // namespace kernsmith::cli
