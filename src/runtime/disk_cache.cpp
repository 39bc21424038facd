#include "runtime/disk_cache.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <ctime>
#include <kernsmith/cache.hpp>
#include <random>

#include "base/errors.hpp"
#include "runtime/cache_folder.hpp"

namespace kernsmith {
namespace detail {
namespace {

// Longer than most compiles; short enough that a stalled process on another node is only a delay.
constexpr double patience_seconds = 20;

std::atomic<std::uint64_t> hits;
std::atomic<std::uint64_t> compiles;

// An entry is this header and its payload. The key keeps one entry from passing for another. The checksum is against
// damage only, since no one else can write the folder, and a cryptographic one would be a third of the cost of a hit.
std::string header(const std::string& key, std::string_view payload) {
  return fmt::format("{} {:016x} {:016x}\n", key, payload.size(), std::hash<std::string_view>()(payload));
}

std::optional<std::string> read_entry(const CacheFolder& folder, const std::string& key) {
  const Descriptor file = folder.open(key, O_RDONLY | O_NONBLOCK);
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid())
    return std::nullopt;
  const std::optional<std::string> entry = read_all(file.get());
  if (!entry) return std::nullopt;
  std::string payload = entry->substr(entry->find('\n') + 1);
  if (!entry->starts_with(header(key, payload))) return std::nullopt;
  if (std::time(nullptr) - status.st_mtime > 60) futimens(file.get(), nullptr);
  ++hits;
  return payload;
}

void write_entry(const CacheFolder& folder, const std::string& key, const std::string& payload) {
  const std::string entry = header(key, payload) + payload;
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  if (entry.size() > folder.max_bytes() || entry.size() > limit.rlim_cur) return;
  // Publish by rename: another process may be loading this entry right now.
  const std::string temporary = fmt::format("{}.{:x}.tmp", key, std::random_device()());
  const Descriptor file = folder.open(temporary, O_WRONLY | O_CREAT | O_EXCL);
  if (file && write_all(file.get(), entry) &&
      renameat(folder.descriptor(), temporary.c_str(), folder.descriptor(), key.c_str()) == 0) {
    folder.account(entry.size());
  } else if (file) {
    folder.remove(temporary);
  }
}

// Makes others with the same key wait. It only saves work, so failing to get it is no error.
class KeyLock {
 public:
  KeyLock(const CacheFolder& folder, const std::string& key)
      : folder_(folder), name_(key + ".lock"), file_(folder.open(name_, O_RDWR | O_CREAT)) {
    if (file_) lock_file(file_, patience_seconds);
  }
  KeyLock(const KeyLock&) = delete;
  KeyLock& operator=(const KeyLock&) = delete;
  ~KeyLock() {
    folder_.remove(name_);
    flock(file_.get(), LOCK_UN);  // A child forked meanwhile has the descriptor too.
  }

 private:
  const CacheFolder& folder_;
  std::string name_;
  Descriptor file_;
};

}  // namespace

std::string cached(const std::string& key, const std::function<std::string()>& produce) {
  const CacheFolder folder;
  if (!folder.problem().empty() || folder.max_bytes() == 0) {
    static std::atomic_flag warned;
    if (folder.is_unsafe() && !warned.test_and_set())
      warn(fmt::format("the cache {} is not used: {}", folder.path(), folder.problem()));
    ++compiles;
    return produce();
  }
  if (auto payload = read_entry(folder, key)) return std::move(*payload);
  const KeyLock lock(folder, key);
  if (auto payload = read_entry(folder, key)) return std::move(*payload);
  ++compiles;
  std::string payload = produce();
  write_entry(folder, key, payload);
  return payload;
}

}  // namespace detail

CacheInfo cache_info() {
  const detail::CacheFolder folder;
  CacheInfo info{.directory = folder.path(),
                 .problem = folder.problem(),
                 .max_bytes = folder.max_bytes(),
                 .hits = detail::hits,
                 .compiles = detail::compiles};
  for (const detail::CacheFolder::File& file : folder.list()) {
    info.entries += file.is_entry;
    info.bytes += file.bytes;
  }
  return info;
}

void clear_cache() {
  const detail::CacheFolder folder;
  if (!folder.problem().empty()) fail<FileError>("cannot clear the cache {}: {}", folder.path(), folder.problem());
  for (const detail::CacheFolder::File& file : folder.list()) {
    if (!folder.remove(file.name)) fail<FileError>("cannot clear the cache {}: {}", folder.path(), errno_text(errno));
  }
  folder.remove("total");
}

}  // namespace kernsmith
