#include <kernsmith/version.hpp>

namespace kernsmith {

std::string_view version() { return KERNSMITH_VERSION; }

}  // namespace kernsmith
