#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace kernsmith::detail {

/// The folder of the compile cache. Its entries are code that will run, so it is used only if no one else can write it.
class CacheFolder {
 public:
  struct File {
    std::string name;
    std::uint64_t bytes;
    std::int64_t modified;  ///< In nanoseconds.
    bool is_entry;          ///< Not a lock, or a writer's temporary file.
  };

  /// Reads the settings, and makes the folder if it is missing. Throws ArgumentError for a bad setting.
  CacheFolder();

  const std::string& path() const { return path_; }
  std::uint64_t max_bytes() const { return max_bytes_; }
  /// Empty if it can be used.
  const std::string& problem() const { return problem_; }
  /// Whether the problem is that someone else can write it.
  bool is_unsafe() const { return unsafe_; }

  int descriptor() const { return folder_.get(); }
  Descriptor open(const std::string& name, int flags) const;
  bool remove(const std::string& name) const;
  std::vector<File> list() const;

  /// Counts a new entry, and past the cap removes those that were used longest ago.
  void account(std::uint64_t bytes) const;

 private:
  std::uint64_t trim() const;

  std::string path_;
  std::uint64_t max_bytes_;
  std::string problem_;
  bool unsafe_ = false;
  Descriptor folder_;
};

/// Takes the lock on `file`, waiting for at most `seconds`. It is released when the file is closed or its holder dies.
bool lock_file(const Descriptor& file, double seconds);

}  // namespace kernsmith::detail
