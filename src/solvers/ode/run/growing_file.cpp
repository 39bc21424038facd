#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "base/errors.hpp"
#include "solvers/ode/run/files.hpp"

namespace kernsmith::ode {

GrowingFile::GrowingFile(std::string path) : path_(std::move(path)) {
  if (path_ != "-") plain_ = std::make_unique<OutputFile>(path_);
}

GrowingFile::GrowingFile(std::string path, std::int64_t length, bool may_be_whole)
    : path_(std::move(path)), length_(length) {
  if (path_ == "-") fail<ArgumentError>("a sweep with a checkpoint must be saved to a file");
  const std::string partial = path_ + ".partial";
  partial_ = Descriptor(open(partial.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | (length == 0 ? O_CREAT : 0), 0666));
  struct stat status{};
  if (!partial_ && may_be_whole && stat(path_.c_str(), &status) == 0 && status.st_size == length) return;
  if (length == 0 && !partial_) refuse();
  if (!partial_ || fstat(partial_.get(), &status) != 0 || status.st_size < length) {
    fail<FileError>(
        "the checkpoint counts on {} bytes in '{}', which are not there; remove the checkpoint to start again", length,
        may_be_whole ? path_ : partial);
  }
  // Some clusters' file systems have no locks.
  if (flock(partial_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    fail<FileError>("another process is writing '{}'", partial);
  if (ftruncate(partial_.get(), length) != 0) refuse();
}

void GrowingFile::refuse() const { fail<FileError>("cannot write '{}': {}", path_, errno_text(errno)); }

void GrowingFile::append(std::string_view bytes) {
  length_ += std::ssize(bytes);
  if (plain_) return plain_->write(bytes);
  if (partial_ ? !write_all(partial_.get(), bytes) : std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size())
    refuse();
}

std::int64_t GrowingFile::secure() {
  if (partial_ && fdatasync(partial_.get()) != 0) refuse();
  return length_;
}

void GrowingFile::finish() {
  if (plain_) plain_->commit();
  if (partial_ && std::rename((path_ + ".partial").c_str(), path_.c_str()) != 0) refuse();
  if (path_ == "-" && std::fflush(stdout) != 0) refuse();
}

}  // namespace kernsmith::ode
