#pragma once

#include <span>
#include <string>
#include <string_view>

namespace kernsmith {

/// A file of device code that the build put into a library, with its path under src/.
struct EmbeddedFile {
  std::string_view path;
  std::string_view text;
};

/// Each is defined in its own library.
std::span<const EmbeddedFile> core_files();
std::span<const EmbeddedFile> solver_files();

/// The text of one of `files`.
std::string_view embedded_file(std::string_view path, std::span<const EmbeddedFile> files = core_files());

}  // namespace kernsmith
