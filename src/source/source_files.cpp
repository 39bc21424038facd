#include "source/source_files.hpp"

#include <filesystem>

#include "base/files.hpp"

namespace kernsmith::source {

namespace fs = std::filesystem;

SourceFiles::SourceFiles() {
  std::error_code ignored;
  working_folder_ = fs::current_path(ignored);
}

SourceFiles::SourceFiles(const std::map<std::string, std::string>& saved) : files_(saved.begin(), saved.end()) {}

std::optional<SourceFile> SourceFiles::find(const std::string& name, const std::string& from,
                                            const std::vector<std::string>& search_path) {
  std::vector<fs::path> folders(search_path.begin(), search_path.end());
  if (!from.empty()) folders.insert(folders.begin(), fs::path(from).parent_path());
  if (name.starts_with('/')) folders = {""};
  const std::lock_guard lock(mutex_);
  for (const fs::path& folder : folders) {
    // ".." stays in the path: past a link it does not cancel the step before it.
    fs::path path;
    for (const fs::path& step : folder / name) {
      if (step != ".") path /= step;
    }
    auto file = files_.find(path);
    if (file == files_.end() && working_folder_) {
      file = files_.emplace(path, read_text_file_if_present(*working_folder_ / path)).first;
    }
    if (file != files_.end() && file->second) return SourceFile{file->first, *file->second};
  }
  return std::nullopt;
}

const std::string* SourceFiles::intern(const std::string& name) {
  const std::lock_guard lock(mutex_);
  return &*names_.insert(name).first;
}

std::unique_ptr<SourceFiles> SourceFiles::copy() {
  auto other = std::make_unique<SourceFiles>();
  const std::lock_guard lock(mutex_);
  other->working_folder_ = working_folder_;
  other->files_ = files_;
  return other;
}

std::map<std::string, std::string> SourceFiles::snapshot() {
  const std::lock_guard lock(mutex_);
  std::map<std::string, std::string> found;
  for (const auto& [path, text] : files_) {
    if (text) found.emplace(path, *text);
  }
  return found;
}

}  // namespace kernsmith::source
