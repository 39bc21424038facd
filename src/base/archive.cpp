#include "base/archive.hpp"

#include "base/errors.hpp"
#include "base/hash.hpp"

namespace kernsmith {

ArchiveWriter::ArchiveWriter(const ArchiveFormat& format) : bytes_(fmt::format("{}\n", format.name)) {
  item(format.version);
}

std::string ArchiveWriter::finish() && {
  bytes_ += digest({bytes_});
  return std::move(bytes_);
}

ArchiveReader::ArchiveReader(std::string_view bytes, const ArchiveFormat& format, std::string origin)
    : left_(bytes), origin_(std::move(origin)) {
  constexpr std::size_t digest_size = 64;
  const std::string first_line = fmt::format("{}\n", format.name);
  if (!bytes.starts_with(first_line)) fail<FileError>("{} is not a {}", origin_, format.name);
  take(first_line.size());
  std::int64_t version = 0;
  item(version);
  if (version < 1 || version > format.version)
    fail<FileError>("{} has format version {}, and this release reads up to {}", origin_, version, format.version);
  if (left_.size() < digest_size || !bytes.ends_with(digest({bytes.substr(0, bytes.size() - digest_size)})))
    refuse("it is cut short or changed, since its checksum does not match");
  left_.remove_suffix(digest_size);
}

std::string_view ArchiveReader::take(std::size_t size) {
  if (size > left_.size()) refuse("it ends too early");
  const std::string_view taken = left_.substr(0, size);
  left_.remove_prefix(size);
  return taken;
}

std::size_t ArchiveReader::count(std::size_t bytes) {
  std::size_t count = 0;
  item(count);
  if (count > left_.size() / bytes) refuse("a list in it is longer than the rest");
  return count;
}

void ArchiveReader::finish() const {
  if (!left_.empty()) refuse("it goes on after its end");
}

void ArchiveReader::refuse(std::string_view reason) const { fail<FileError>("{} is damaged: {}", origin_, reason); }

}  // namespace kernsmith
