#include "base/hash.hpp"

#include <sha2.h>

#include <cstdint>

namespace kernsmith {

std::string digest(const std::vector<std::string_view>& fields) {
  SHA2_CTX context;
  SHA256Init(&context);
  for (const std::string_view field : fields) {
    const std::uint64_t size = field.size();
    SHA256Update(&context, reinterpret_cast<const std::uint8_t*>(&size), sizeof size);
    if (size > 0) SHA256Update(&context, reinterpret_cast<const std::uint8_t*>(field.data()), size);
  }
  char text[SHA256_DIGEST_STRING_LENGTH];
  return SHA256End(&context, text);
}

}  // namespace kernsmith
