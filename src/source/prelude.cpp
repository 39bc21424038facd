#include "source/prelude.hpp"

#include <algorithm>
#include <vector>

#include "base/embedded.hpp"
#include "base/text.hpp"

namespace kernsmith::source {
namespace {

constexpr std::string_view marker = "// @ ";

struct Part {
  std::string_view text;
  std::string_view triggers;
  bool is_line = false;
};

bool is_in_name(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

std::vector<Part> split_parts(std::string_view text) {
  std::vector<Part> parts{{text.substr(0, 0)}};
  bool in_markers = false;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    end = std::min(text.find('\n', begin), text.size() - 1) + 1;
    const std::string_view line = text.substr(begin, end - begin);
    const bool is_marker = line.starts_with(marker);
    const std::size_t open = line.starts_with("KS_") ? line.find_first_of("( ") : std::string_view::npos;
    if (is_marker && !in_markers) parts.push_back({.triggers = line.substr(0, 0)});
    if (open != std::string_view::npos && line[open] == '(') {
      parts.push_back({line.substr(0, 0), line.substr(open + 1, line.find_first_of(",)") - open - 1), true});
    }
    Part& part = parts.back();
    if (is_marker) {
      part.triggers = {part.triggers.data(), part.triggers.size() + line.size()};
      part.text = line.substr(line.size());
    } else {
      part.text = {part.text.data(), part.text.size() + line.size()};
    }
    in_markers = is_marker;
  }
  return parts;
}

bool is_wanted(const Part& part, const NameSet& names) {
  if (part.is_line) return names.contains(part.triggers) || names.contains(std::string(part.triggers) + "f");
  const std::vector<std::string_view> triggers = split(part.triggers, " \n/@");
  return triggers.empty() || std::any_of(triggers.begin(), triggers.end(), [&](std::string_view trigger) {
           if (!trigger.ends_with('*')) return names.contains(trigger);
           trigger.remove_suffix(1);
           const auto next = names.lower_bound(trigger);
           return next != names.end() && next->starts_with(trigger);
         });
}

}  // namespace

void add_names(std::string_view text, NameSet& names) {
  for (std::size_t i = 0; i < text.size();) {
    const std::size_t begin = i;
    while (i < text.size() && is_in_name(text[i])) ++i;
    if (i == begin) {
      const bool skips_line = text.substr(i).starts_with("//") || text.substr(i).starts_with("\n#line ");
      i = skips_line ? std::min(text.find('\n', i + 1), text.size()) : i + 1;
    } else if (const std::string_view word = text.substr(begin, i - begin);
               word.size() > 1 && word[0] > '9' && !names.contains(word)) {
      names.emplace(word);
    }
  }
}

std::string select_prelude(std::string_view path, NameSet& names) {
  const std::vector<Part> parts = split_parts(embedded_file(path));
  std::vector<std::string_view> chosen;
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
    if (!is_wanted(*part, names)) continue;
    add_names(part->text, names);
    chosen.insert(chosen.begin(), part->text);
  }
  return join(chosen, "");
}

}  // namespace kernsmith::source
