// Sections in square brackets, with lines of KEY: VALUE. A value goes on in the lines that are indented further.
#include <algorithm>
#include <cmath>
#include <kernsmith/solvers/neurons/model_file.hpp>
#include <set>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "formula/lines.hpp"
#include "solvers/neurons/language/typed.hpp"

namespace kernsmith::neurons {
namespace {

struct FileSection {
  std::size_t line;
  std::string kind, name;
  std::vector<std::pair<std::string, std::string>> entries = {};

  std::string operator[](std::string_view key) const {
    const auto found = std::ranges::find(entries, key, [](const auto& entry) { return entry.first; });
    return found == entries.end() ? "" : std::string(trim(found->second));
  }

  void allow(std::string_view keys) const {
    const std::vector<std::string_view> known = split(keys, " ");
    for (const auto& [key, value] : entries) {
      if (std::ranges::count(known, key) == 0)
        fail<ArgumentError>("there is no key {}; there are {}", key, join(known, ", "));
    }
  }
};

std::vector<FileSection> sections_of(std::string_view text) {
  std::vector<FileSection> sections{{1, "network", ""}};
  std::size_t key_indent = 0;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view whole = text.substr(0, text.find('\n')), line = trim(whole.substr(0, whole.find('#')));
    text.remove_prefix(std::min(whole.size() + 1, text.size()));
    if (line.empty()) continue;
    auto& entries = sections.back().entries;
    const std::size_t indent = line.data() - whole.data(), sign = line.find_first_of(":=");
    const std::string key(trim(line.substr(0, sign)));
    if (line.starts_with('[')) {
      const std::vector<std::string_view> words = split(line, "[] \t");
      const bool is_named =
          words.size() == 2 && (words[0] == "group" || words[0] == "synapses") && formula::is_identifier(words[1]);
      if (!is_named && (words.size() != 1 || words[0] != "constants"))
        fail<ArgumentError>("line {}: expected [constants], [group NAME] or [synapses NAME]", number);
      sections.push_back({number, std::string(words[0]), is_named ? std::string(words[1]) : ""});
    } else if (!entries.empty() && indent > key_indent) {
      entries.back().second += "\n" + std::string(line);
    } else if (sign == std::string_view::npos || !formula::is_identifier(key)) {
      fail<ArgumentError>("line {}: expected KEY: VALUE, or an indented line, not '{:.60}'", number, printable(line));
    } else if (entries.size() == 10'000) {
      fail<ArgumentError>("line {}: a section may have 10,000 keys at most", number);
    } else if (std::ranges::any_of(entries, [&](const auto& entry) { return entry.first == key; })) {
      fail<ArgumentError>("line {}: {} is given twice", number, key);
    } else {
      entries.emplace_back(key, line.substr(sign + 1));
      key_indent = indent;
    }
  }
  return sections;
}

// Each group and each set of synapses gets a copy of all constants.
void check_size(const std::vector<FileSection>& sections) {
  constexpr std::size_t most_copies = 1'000'000;
  std::size_t constants = 0, parts = 0;
  for (const FileSection& section : sections) {
    constants += section.kind == "constants" ? section.entries.size() : 0;
    parts += !section.name.empty();
  }
  if (constants * parts > most_copies)
    fail<ArgumentError>("its {} constants times its {} groups and synapses are more than {}", constants, parts,
                        most_copies);
}

class FileReader {
 public:
  FileReader(const std::vector<FileSection>& sections, const Constants& replacements) {
    check_size(sections);
    for (const bool is_early : {true, false}) {
      for (const FileSection& section : sections) {
        if ((section.kind == "constants") != is_early) continue;
        formula::in_place(
            section.kind == "network" ? "at the top" : fmt::format("the section on line {}", section.line), [&] {
              if (section.kind == "constants") return read_constants(section, replacements);
              if (!section.name.empty() && !names_.insert(section.name).second)
                fail<ArgumentError>("{} is there twice", section.name);
              section.kind == "group"      ? read_group(section)
              : section.kind == "synapses" ? read_synapses(section)
                                           : read_top(section);
            });
      }
    }
    for (const auto& [name, value] : replacements) {
      if (!constants_.contains(name)) fail<ArgumentError>("it has no constant '{:.60}'", printable(name));
    }
    if (model.groups.empty()) fail<ArgumentError>("it has no [group NAME]");
  }

  ModelFile model;

 private:
  std::int64_t whole_number(std::string_view text, std::string_view what) const {
    if (trim(text).empty()) fail<ArgumentError>("{} is missing", what);
    const Quantity number = quantity_of(text, constants_);
    if (!is_same(number.dimension, {}) || !(std::abs(number.value) < 0x1p53) ||
        std::abs(number.value - std::round(number.value)) > 1e-6)
      fail<ArgumentError>("{} must be a whole number, but '{:.60}' is {:g}", what, printable(text), number.value);
    return std::llround(number.value);
  }

  void read_constants(const FileSection& section, const Constants& replacements) {
    for (const auto& [name, text] : section.entries) {
      Quantity value = quantity_of(text, constants_);
      if (const auto other = replacements.find(name); other != replacements.end()) {
        if (other->second.value != 0)
          require_dimension(other->second.dimension, value.dimension, "the new value of " + name);
        value.value = other->second.value;
      }
      if (!constants_.emplace(name, value).second) fail<ArgumentError>("{} is given twice", name);
    }
  }

  void read_top(const FileSection& section) {
    section.allow("dt");
    if (section["dt"].empty()) return;
    const Quantity dt = quantity_of(section["dt"], constants_);
    require_dimension(dt.dimension, time_dimension, "dt");
    model.dt = dt.value;
  }

  static void set_values(const Variables& owner, const std::string& text) {
    for (const formula::Line& line : formula::logical_lines(text)) {
      for (const std::string_view statement : split(line.text, ";")) {
        const std::size_t sign = statement.find('=');
        if (sign == std::string_view::npos)
          fail<ArgumentError>("set takes NAME = VALUE, not '{:.60}'", printable(statement));
        owner.set(std::string(trim(statement.substr(0, sign))), std::string(statement.substr(sign + 1)));
      }
    }
  }

  void read_group(const FileSection& s) {
    s.allow("size equations threshold reset refractory method set record cells every");
    const Group group(whole_number(s["size"], "the size"), s["equations"],
                      {s["threshold"], s["reset"], s["refractory"], s["method"], constants_, s.name});
    set_values(group, s["set"]);
    model.groups.push_back(group);
    if (!s["threshold"].empty()) model.spikes.emplace_back(group);
    const std::string record = s["record"], chosen = s["cells"];
    if (record.empty() && chosen.empty() && s["every"].empty()) return;
    const std::vector<std::string_view> variables = split(record, ", \n");
    std::optional<std::vector<std::int64_t>> cells;
    if (!chosen.empty()) cells.emplace();
    for (const std::string_view cell : split(chosen, ",\n")) cells->push_back(whole_number(cell, "a cell"));
    model.states.emplace_back(group, std::vector<std::string>(variables.begin(), variables.end()), cells,
                              s["every"].empty() ? 1 : whole_number(s["every"], "every"));
  }

  // Such as P or P[:3200].
  Group cells_named(const std::string& text, std::string_view what) const {
    const std::size_t open = text.find('['), colon = text.find(':');
    const auto group = std::ranges::find(model.groups, trim(std::string_view(text).substr(0, open)), &Group::name);
    if (group == model.groups.end()) fail<ArgumentError>("the {} '{:.60}' is no group above it", what, printable(text));
    if (open == std::string::npos) return *group;
    if (colon == std::string::npos || colon < open || !text.ends_with(']'))
      fail<ArgumentError>("a part of a group is written as P[:3200], not '{:.60}'", printable(text));
    const auto bound = [&](std::size_t from, std::size_t to, std::int64_t otherwise) {
      const std::string word = text.substr(from + 1, to - from - 1);
      return trim(word).empty() ? otherwise : whole_number(word, "a bound");
    };
    return group->slice(bound(open, colon, 0), bound(colon, text.size() - 1, group->size()));
  }

  void read_synapses(const FileSection& s) {
    s.allow("source target model on_pre delay condition p j set");
    const Synapses synapses(cells_named(s["source"], "source"), cells_named(s["target"], "target"),
                            {s["model"], s["on_pre"], {}, constants_, s.name});
    synapses.connect({s["condition"], s["p"], s["j"]});
    model.synapses.push_back(synapses);
    if (synapses.size() == 0) return;
    if (!s["delay"].empty()) synapses.set("delay", s["delay"]);
    set_values(synapses, s["set"]);
  }

  Constants constants_;
  std::set<std::string> names_;
};

}  // namespace

ModelFile load(const std::string& path, const Constants& constants) {
  const std::string text = formula::plain_signs(read_text_file(path));
  ModelFile model;
  try {
    formula::in_place(path, [&] { model = FileReader(sections_of(text), constants).model; });
  } catch (const ArgumentError& error) {
    throw FileError(error.what());
  }
  return model;
}

std::vector<Part> ModelFile::parts() const {
  std::vector<Part> all(groups.begin(), groups.end());
  all.insert(all.end(), synapses.begin(), synapses.end());
  all.insert(all.end(), spikes.begin(), spikes.end());
  all.insert(all.end(), states.begin(), states.end());
  return all;
}

}  // namespace kernsmith::neurons
