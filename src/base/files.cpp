#include "base/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith {
namespace {

[[noreturn]] void fail_on(std::string_view operation, const std::string& path) {
  fail<FileError>("cannot {} '{}': {}", operation, path, errno_text(errno));
}

std::optional<std::string> read_up_to(const std::string& path, std::size_t most_bytes) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  auto bytes = file ? read_all(file.get(), most_bytes) : std::nullopt;
  if (!bytes && errno == EFBIG)
    fail<FileError>("cannot read '{}': such a file may have {} at most", path, format_bytes(most_bytes));
  if (!bytes && errno != ENOENT && errno != ENOTDIR && errno != EISDIR) fail_on("read", path);
  return bytes;
}

}  // namespace

Descriptor::~Descriptor() {
  if (fd_ >= 0) close(fd_);
}

std::optional<std::string> read_all(int fd, std::size_t most_bytes) {
  const auto too_large = [] { return errno = EFBIG, std::nullopt; };
  struct stat status{};
  if (fstat(fd, &status) != 0) return std::nullopt;
  if (std::cmp_greater(status.st_size, most_bytes)) return too_large();
  // One byte more than the size, so that the end is seen without growing.
  std::string bytes(status.st_size > 0 ? status.st_size + 1 : 4096, '\0');
  for (std::size_t used = 0;;) {
    if (used > most_bytes) return too_large();
    if (used == bytes.size()) bytes.resize(used + std::min(used - 1, most_bytes - used) + 1);
    const ssize_t count = read(fd, bytes.data() + used, bytes.size() - used);
    if (count == 0) {
      bytes.resize(used);
      return bytes;
    }
    if (count < 0 && errno != EINTR) return std::nullopt;
    if (count > 0) used += count;
  }
}

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(fd, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

std::string read_file(const std::string& path) {
  auto bytes = read_file_if_present(path);
  if (!bytes) fail_on("read", path);
  return std::move(*bytes);
}

std::optional<std::string> read_file_if_present(const std::string& path) { return read_up_to(path, SIZE_MAX); }

std::string read_text_file(const std::string& path, std::size_t most_bytes) {
  auto text = read_text_file_if_present(path, most_bytes);
  if (!text) fail_on("read", path);
  return std::move(*text);
}

std::optional<std::string> read_text_file_if_present(const std::string& path, std::size_t most_bytes) {
  std::optional<std::string> bytes = read_up_to(path, most_bytes);
  if (!bytes) return std::nullopt;
  std::string text = normalize_text(std::move(*bytes));
  // Some editors on Windows end a file with Ctrl-Z, or pad it with zeros.
  text.erase(text.find_last_not_of(std::string_view("\x1a\0", 2)) + 1);
  if (text.find('\0') != std::string::npos)
    fail<FileError>("cannot read '{}': it is not text in UTF-8 or UTF-16; unpack it if it is an archive", path);
  return text;
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  struct stat status{};
  const bool exists = stat(path_.c_str(), &status) == 0;
  if (exists && !S_ISREG(status.st_mode)) {
    file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file_) fail_on("write", path_);
    return;
  }
  if (exists && access(path_.c_str(), W_OK) != 0) fail_on("write", path_);
  std::error_code error;
  std::filesystem::path destination = std::filesystem::canonical(path_, error);
  if (error) destination = path_;
  destination_ = destination;
  static std::atomic<unsigned> serial;
  do {
    temporary_ = destination.replace_filename(fmt::format(".kernsmith-{}-{}.tmp", getpid(), serial++));
    file_ = Descriptor(open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  } while (!file_ && errno == EEXIST);
  if (!file_) fail_on("write", path_);
  if (exists) fchmod(file_.get(), status.st_mode & 0777);
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (!write_all(file_.get(), bytes)) fail_on("write", path_);
}

void OutputFile::commit() {
  if (temporary_.empty()) return;
  // Network file systems report a full disk only when the data is flushed.
  if (fdatasync(file_.get()) != 0 && errno != EINVAL) fail_on("write", path_);
  if (rename(temporary_.c_str(), destination_.c_str()) != 0) fail_on("write", path_);
  temporary_.clear();
}

void write_file(const std::string& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

void write_scratch_file(const std::string& path, std::string_view bytes) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file || !write_all(file.get(), bytes)) fail_on("write", path);
}

std::string file_identity(const std::string& path) {
  std::error_code error;
  const std::string resolved = std::filesystem::canonical(path, error);
  struct stat status{};
  if (error || stat(resolved.c_str(), &status) != 0) return {};
  return fmt::format("{} {} {}.{}", resolved, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

TemporaryFolder::TemporaryFolder() {
  constexpr std::uint64_t room = 16 << 20;
  for (const std::string& parent : {environment("TMPDIR"), std::string("/tmp"), std::string("/dev/shm")}) {
    struct statvfs disk{};
    if (parent.empty() || statvfs(parent.c_str(), &disk) != 0 || disk.f_bavail * disk.f_frsize < room) continue;
    path_ = parent + "/kernsmith-XXXXXX";
    if (mkdtemp(path_.data()) != nullptr) return;
  }
  fail<FileError>("cannot make a temporary folder: TMPDIR, /tmp and /dev/shm are all full or read-only");
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace kernsmith
