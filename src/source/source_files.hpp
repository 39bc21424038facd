#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "source/template/render.hpp"

namespace kernsmith::source {

/// The files that one program includes. Each is read once, so that every device compiles the same text.
/// Safe from several threads.
class SourceFiles {
 public:
  /// Reads from disk. Relative paths start from the working folder of this moment.
  SourceFiles();
  /// Holds exactly `saved`, and never reads from disk.
  explicit SourceFiles(const std::map<std::string, std::string>& saved);

  /// Looks beside the file `from`, unless that is empty, and then in `search_path`.
  std::optional<SourceFile> find(const std::string& name, const std::string& from,
                                 const std::vector<std::string>& search_path);

  /// A copy of `name` that lives as long as this object.
  const std::string* intern(const std::string& name);

  /// Another that has read the same files.
  std::unique_ptr<SourceFiles> copy();

  /// Every file found so far, by path.
  std::map<std::string, std::string> snapshot();

 private:
  std::mutex mutex_;
  std::optional<std::string> working_folder_;
  std::map<std::string, std::optional<std::string>> files_;
  std::set<std::string> names_;
};

}  // namespace kernsmith::source
