#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "base/files.hpp"

namespace kernsmith::io {

/// A file of known size that can be read at any offset. A pipe is read into memory to make it one.
/// Every member throws Refusal.
class InputFile {
 public:
  explicit InputFile(const std::string& path);

  std::uint64_t size() const { return size_; }

  /// Reads exactly `count` bytes.
  void read(std::uint64_t offset, void* destination, std::size_t count) const;

  /// The first `count` bytes, or all if there are fewer.
  std::string head(std::size_t count) const;

  /// -1 for a pipe, whose bytes are in `piped`.
  int descriptor() const { return file_.get(); }
  const std::string& piped() const { return piped_; }

 private:
  Descriptor file_;
  std::string piped_;
  std::uint64_t size_ = 0;
};

/// Deflate expands no further than this, which bounds what a compressed file can rightly claim to hold.
constexpr std::uint64_t max_deflate_ratio = 1032;

}  // namespace kernsmith::io
