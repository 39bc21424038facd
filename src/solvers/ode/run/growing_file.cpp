#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdio>

#include "base/errors.hpp"
#include "base/hash.hpp"
#include "solvers/ode/run/files.hpp"

namespace kernsmith::ode {
namespace {

// Empty if the file is shorter.
std::string ending_of(const Descriptor& file, std::int64_t length) {
  std::string bytes(std::min<std::int64_t>(length, 1 << 16), '\0');
  return pread(file.get(), bytes.data(), bytes.size(), length - std::ssize(bytes)) == std::ssize(bytes)
             ? digest({bytes})
             : "";
}

}  // namespace

GrowingFile::GrowingFile(std::string path) : path_(std::move(path)) {
  if (path_ != "-") plain_ = std::make_unique<OutputFile>(path_);
}

GrowingFile::GrowingFile(std::string path, const FileMark& mark, bool may_be_whole)
    : path_(std::move(path)), length_(mark.length) {
  if (path_ == "-")
    fail<ArgumentError>("with a checkpoint nothing can be printed; name files for the values and the runs");
  const std::string partial = path_ + ".partial";
  partial_ = Descriptor(open(partial.c_str(), O_RDWR | O_APPEND | O_CLOEXEC | (length_ == 0 ? O_CREAT : 0), 0666));
  if (!partial_ && may_be_whole) {
    const Descriptor whole(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
    if (lseek(whole.get(), 0, SEEK_END) == length_ && ending_of(whole, length_) == mark.ending) return;
  }
  if (length_ == 0 && !partial_) refuse();
  if (length_ > 0 && ending_of(partial_, length_) != mark.ending) {
    fail<FileError>("'{}' is missing, or is not as the checkpoint left it; remove the checkpoint to start again",
                    may_be_whole ? path_ : partial);
  }
  // Some clusters' file systems have no locks.
  if (flock(partial_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    fail<FileError>("another process is writing '{}'", partial);
  if (ftruncate(partial_.get(), length_) != 0) refuse();
}

void GrowingFile::refuse() const { fail<FileError>("cannot write '{}': {}", path_, errno_text(errno)); }

void GrowingFile::append(std::string_view bytes) {
  length_ += std::ssize(bytes);
  if (plain_) return plain_->write(bytes);
  if (partial_ ? !write_all(partial_.get(), bytes) : std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size())
    refuse();
}

FileMark GrowingFile::secure() {
  if (partial_ && fdatasync(partial_.get()) != 0) refuse();
  return {length_, partial_ ? ending_of(partial_, length_) : ""};
}

void GrowingFile::finish() {
  if (plain_) plain_->commit();
  if (partial_ && std::rename((path_ + ".partial").c_str(), path_.c_str()) != 0) refuse();
  if (path_ == "-" && std::fflush(stdout) != 0) refuse();
}

}  // namespace kernsmith::ode
