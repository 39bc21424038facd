#pragma once

#include <cstdint>
#include <string>

namespace kernsmith {

/// The cache of compiled programs on disk.
struct CacheInfo {
  std::string directory;
  std::string problem;  ///< If not empty, why the cache cannot be used.
  std::uint64_t entries = 0;
  std::uint64_t bytes = 0;
  std::uint64_t max_bytes = 0;
  std::uint64_t hits = 0;      ///< In this process.
  std::uint64_t compiles = 0;  ///< In this process.
};

CacheInfo cache_info();

/// Removes every entry. Throws FileError if one remains.
void clear_cache();

/// How many programs this process has compiled or taken from the cache. If it keeps growing in a loop, something in
/// that loop changes a kernel's source.
std::uint64_t programs_built();

}  // namespace kernsmith
