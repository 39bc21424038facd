#include "runtime/cache_folder.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <filesystem>
#include <thread>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::detail {
namespace {

std::string root_folder() {
  if (std::string chosen = environment("KERNSMITH_CACHE_DIR"); !chosen.empty()) return chosen;
  if (const std::string caches = environment("XDG_CACHE_HOME"); !caches.empty()) return caches + "/kernsmith";
  const std::string home = environment("HOME");
  return home.empty() ? "/tmp" : home + "/.cache/kernsmith";
}

std::uint64_t size_cap() {
  const std::string setting = environment("KERNSMITH_CACHE_SIZE");
  if (setting.empty()) return std::uint64_t{1} << 30;
  const std::size_t digits = std::min(setting.find_first_not_of("0123456789"), setting.size());
  const std::size_t unit = digits == setting.size() ? 0 : std::string_view("BKMG").find(setting.substr(digits));
  if (digits == 0 || digits > (unit > 0 ? 9 : 18) || setting.size() > digits + 1 || unit == std::string_view::npos) {
    fail<ArgumentError>("KERNSMITH_CACHE_SIZE is '{}'; expected bytes, or a number with K, M or G", setting);
  }
  return std::stoull(setting) << (10 * unit);
}

}  // namespace

// Each user has a folder of their own, so that the setting may name one that is shared.
CacheFolder::CacheFolder() : path_(fmt::format("{}/kernels-{}", root_folder(), geteuid())), max_bytes_(size_cap()) {
  const auto open_folder = [&] { return Descriptor(::open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)); };
  Descriptor folder = open_folder();
  if (!folder && errno == ENOENT) {
    std::error_code ignored;
    std::filesystem::create_directories(root_folder(), ignored);
    if (mkdir(path_.c_str(), 0700) == 0 || errno == EEXIST) folder = open_folder();
  }
  struct stat status{};
  if (!folder || fstat(folder.get(), &status) != 0) {
    problem_ = errno_text(errno);
    return;
  }
  unsafe_ = status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0;
  if (unsafe_) problem_ = "other users can write to it";
  if (!unsafe_) folder_ = std::move(folder);
}

Descriptor CacheFolder::open(const std::string& name, int flags) const {
  return Descriptor(openat(folder_.get(), name.c_str(), flags | O_CLOEXEC | O_NOFOLLOW, 0600));
}

bool CacheFolder::remove(const std::string& name) const {
  return unlinkat(folder_.get(), name.c_str(), 0) == 0 || errno == ENOENT;
}

std::vector<CacheFolder::File> CacheFolder::list() const {
  std::vector<File> files;
  DIR* listing = folder_ ? fdopendir(openat(folder_.get(), ".", O_RDONLY | O_CLOEXEC)) : nullptr;
  if (listing == nullptr) return files;
  while (const dirent* item = readdir(listing)) {
    const std::string name = item->d_name;
    struct stat status{};
    if (name.size() < 64 || fstatat(folder_.get(), item->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    files.push_back({name, static_cast<std::uint64_t>(status.st_size),
                     status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec, name.size() == 64});
  }
  closedir(listing);
  return files;
}

void CacheFolder::account(std::uint64_t bytes) const {
  // A running total spares each compile a walk over the folder. It may err high, which only brings that walk sooner.
  const Descriptor ledger = open("total", O_RDWR | O_CREAT);
  std::uint64_t total = 0;
  const bool known = ledger && lock_file(ledger, 1) && pread(ledger.get(), &total, sizeof total, 0) == sizeof total;
  total = known && total <= max_bytes_ && total + bytes <= max_bytes_ ? total + bytes : trim();
  if (pwrite(ledger.get(), &total, sizeof total, 0) != sizeof total) remove("total");
}

std::uint64_t CacheFolder::trim() const {
  std::vector<File> files = list();
  std::sort(files.begin(), files.end(), [](const File& a, const File& b) { return a.modified < b.modified; });
  std::uint64_t total = 0;
  for (const File& file : files) total += file.bytes;
  const std::uint64_t goal = total > max_bytes_ ? max_bytes_ / 4 * 3 : max_bytes_;
  const auto hour_ago =
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch() - std::chrono::hours(1)).count();
  for (const File& file : files) {
    // What a killed writer left is old, where a living one's is new.
    if ((file.is_entry ? total > goal : file.modified < hour_ago) && remove(file.name)) total -= file.bytes;
  }
  return total;
}

bool lock_file(const Descriptor& file, double seconds) {
  const auto give_up = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  while (flock(file.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK || std::chrono::steady_clock::now() > give_up) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

}  // namespace kernsmith::detail
