#include "source/template/library.hpp"

#include <algorithm>

#include "source/template/limits.hpp"
#include "source/template/parser.hpp"
#include "source/template/problem.hpp"
#include "source/template/scanner.hpp"

namespace kernsmith::source::templates {

Library::Library(const SourceFile& main, const Values& values, const TemplateLoader& loader)
    : values_(values), loader_(loader), entries_{{&main}} {}

std::optional<int> Library::find(const std::string& name, int from) {
  const auto [found, is_new] = found_.try_emplace({from, name});
  if (!is_new) return found->second;
  if (found_.size() > max_files) fail<Problem>("the template asks for more than {} files", max_files);
  std::optional<SourceFile> file = loader_ ? loader_(name, this->name(from)) : std::nullopt;
  if (!file) return std::nullopt;
  const auto same = std::ranges::find_if(entries_, [&](const Entry& entry) { return entry.file->name == file->name; });
  found->second = static_cast<int>(same - entries_.begin());
  if (same == entries_.end()) entries_.push_back({&loaded_.emplace_back(std::move(*file))});
  return found->second;
}

const Template& Library::parsed(int file) {
  Entry& entry = entries_[file];
  if (!entry.parsed) entry.parsed = parse(*entry.file, find_sites(*entry.file, values_, variables_));
  return *entry.parsed;
}

std::vector<std::string> Library::names() const {
  std::vector<std::string> names(entries_.size());
  std::ranges::transform(entries_, names.begin(), [](const Entry& entry) { return entry.file->name; });
  return names;
}

std::set<std::string> Library::used_values() {
  std::set<std::string> used;
  for (int file = 0; file < std::ssize(entries_) && used.size() < values_.size(); ++file) {
    try {
      const Template& content = parsed(file);
      for (const std::string_view name : content.reads) {
        if (values_.contains(name)) used.emplace(name);
      }
      for (const std::string& include : content.includes) find(include, file);
    } catch (const std::runtime_error&) {
      // Only a file that was never rendered can fail here, and Jinja would not have opened it.
      continue;
    }
  }
  return used;
}

}  // namespace kernsmith::source::templates
