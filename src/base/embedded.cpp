#include "base/embedded.hpp"

#include <stdexcept>

namespace kernsmith {

std::string_view embedded_file(std::string_view path, std::span<const EmbeddedFile> files) {
  for (const EmbeddedFile& file : files) {
    if (file.path == path) return file.text;
  }
  throw std::logic_error("no embedded file " + std::string(path));
}

}  // namespace kernsmith
