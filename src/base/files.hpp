#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace kernsmith {

/// Owns a file descriptor; -1 is none.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_;
};

/// Reads to the end. Returns nothing, with errno set, on failure; that is EFBIG for more than `most_bytes`.
std::optional<std::string> read_all(int fd, std::size_t most_bytes = SIZE_MAX);

/// Returns false, with errno set, on failure.
bool write_all(int fd, std::string_view bytes);

/// Throws FileError.
std::string read_file(const std::string& path);

/// Nothing if `path` is missing or a folder. Throws FileError if it is there and cannot be read.
std::optional<std::string> read_file_if_present(const std::string& path);

constexpr std::size_t max_text_file_bytes = std::size_t{64} << 20;

/// The same two for a text that people edit, as `normalize_text` gives it. These also throw FileError for a file that
/// is larger than `most_bytes`, or is not text.
std::string read_text_file(const std::string& path, std::size_t most_bytes = max_text_file_bytes);
std::optional<std::string> read_text_file_if_present(const std::string& path,
                                                     std::size_t most_bytes = max_text_file_bytes);

/// A file that appears whole or not at all: bytes go to a sibling, which `commit` renames. A link is followed, and a
/// pipe or device is written directly. Every member throws FileError.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

  /// For a writer that seeks.
  int descriptor() const { return file_.get(); }

 private:
  std::string path_;
  std::string destination_;
  std::string temporary_;
  Descriptor file_;
};

/// Writes through an OutputFile.
void write_file(const std::string& path, std::string_view bytes);

/// Writes a new file that need not survive a crash. Throws FileError.
void write_scratch_file(const std::string& path, std::string_view bytes);

/// The resolved path, size and modification time: changes when the file is replaced. Empty if there is no such file.
std::string file_identity(const std::string& path);

/// A private folder for scratch files, removed with its content.
class TemporaryFolder {
 public:
  /// Throws FileError if no temporary location has room.
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace kernsmith
