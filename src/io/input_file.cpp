#include "io/input_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "io/refusal.hpp"

namespace kernsmith::io {

InputFile::InputFile(const std::string& path) : file_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  struct stat status{};
  if (!file_ || fstat(file_.get(), &status) != 0) throw Refusal(errno_text(errno));
  if (S_ISREG(status.st_mode) && status.st_size > 0) {
    size_ = status.st_size;
    return;
  }
  auto bytes = read_all(file_.get());
  if (!bytes) throw Refusal(errno_text(errno));
  piped_ = std::move(*bytes);
  size_ = piped_.size();
  file_ = Descriptor();
}

void InputFile::read(std::uint64_t offset, void* destination, std::size_t count) const {
  if (offset > size_ || count > size_ - offset) throw Refusal("the file is truncated");
  auto* next = static_cast<char*>(destination);
  if (!file_) {
    piped_.copy(next, count, offset);
    return;
  }
  for (std::size_t done = 0; done < count;) {
    const ssize_t got = pread(file_.get(), next + done, count - done, offset + done);
    if (got == 0) throw Refusal("the file was truncated while it was being read");
    if (got < 0 && errno != EINTR) throw Refusal(errno_text(errno));
    if (got > 0) done += got;
  }
}

std::string InputFile::head(std::size_t count) const {
  std::string bytes(std::min<std::uint64_t>(count, size_), '\0');
  read(0, bytes.data(), bytes.size());
  return bytes;
}

}  // namespace kernsmith::io
