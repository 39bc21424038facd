#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "source/template/syntax.hpp"

namespace kernsmith::source::templates {

/// The files of one rendering, each loaded and parsed once. They are numbered from 0, the main file.
class Library {
 public:
  Library(const SourceFile& main, const Values& values, const TemplateLoader& loader);

  /// The file that `name` means in file `from`, if there is one.
  std::optional<int> find(const std::string& name, int from);

  /// Throws TemplateError.
  const Template& parsed(int file);

  const std::string& name(int file) const { return entries_[file].file->name; }
  std::vector<std::string> names() const;

  /// The given values that the files name, those included on branches that were not taken among them.
  std::set<std::string> used_values();

 private:
  struct Entry {
    const SourceFile* file;
    std::optional<Template> parsed;
  };

  const Values& values_;
  const TemplateLoader& loader_;
  std::deque<SourceFile> loaded_;
  std::deque<Entry> entries_;
  std::map<std::pair<int, std::string>, std::optional<int>> found_;
  Names variables_;
};

}  // namespace kernsmith::source::templates
