#pragma once

#include <kernsmith/kernsmith.hpp>

namespace kernsmith::cli {

/// The words of a --sampler flag, such as "wrap,linear". Throws UsageError.
TextureOptions parse_sampler(const std::string& words);

/// The texture or surface that `text`, a file or zeros:SHAPE, gives for a parameter or a reference. Layers and channels
/// follow from how the kernel reads it. Throws ArgumentError and FileError.
Texture read_texture(const Parameter& parameter, const std::string& text, TextureOptions options, const Device& device,
                     const LoadOptions& load_options);

}  // namespace kernsmith::cli
