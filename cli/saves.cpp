#include "saves.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <map>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "commands.hpp"
#include "io/formats.hpp"
#include "io/load.hpp"

namespace kernsmith::cli {
namespace {

// The file, and for an archive the name within it.
std::pair<std::string, std::string> destination(const Save& save) {
  if (save.path.ends_with(".npz")) return {save.path, save.name};
  const std::size_t member = save.path.rfind(".npz:");
  if (member == std::string::npos) return {save.path, ""};
  return {save.path.substr(0, member + 4), save.path.substr(member + 5)};
}

// The elements in C order. JSON has no NaN, infinity or complex number, so those are text.
Json as_json(const io::HostArray& array) {
  Json values = Json::array();
  const std::string table = io::format_table(array);
  for (const std::string_view word : split(table, " \n")) {
    const Json number = Json::parse(word, nullptr, false);
    values.push_back(number.is_discarded() ? Json(word) : number);
  }
  return {{"dtype", name_of(array.dtype)}, {"shape", array.shape}, {"values", std::move(values)}};
}

}  // namespace

void check_output(std::string_view flag, const std::string& path, const std::vector<std::string_view>& suffixes,
                  const std::vector<std::string>& inputs) {
  if (path.empty()) return;
  if (std::ranges::none_of(suffixes, [&](std::string_view suffix) { return path.ends_with(suffix); }))
    fail<UsageError>("{} is '{}'; expected a name that ends in {}", flag, printable(path), join(suffixes, " or "));
  const std::string identity = file_identity(path);
  if (identity.empty()) {
    const OutputFile trial(path);
  } else if (std::ranges::any_of(inputs, [&](const std::string& input) { return file_identity(input) == identity; })) {
    fail<UsageError>("{} would replace '{}', which is an input", flag, printable(path));
  }
}

std::vector<Save> parse_named_saves(const std::vector<std::string>& words, const std::vector<std::string>& known,
                                    const Array& stand_in) {
  std::vector<Save> saves;
  for (const std::string& word : words) {
    const std::string name = word.substr(0, word.find('='));
    if (name != word && std::ranges::count(known, name) > 0) {
      saves.push_back({name, word.substr(name.size() + 1), stand_in});
    } else if (name == word && word.ends_with(".npz")) {
      for (const std::string& each : known) saves.push_back({each, word, stand_in});
    } else {
      fail<UsageError>("--save takes WHAT=FILE or FILE.npz, not '{}'; this gives {}", printable(word),
                       join(known, ", "));
    }
  }
  check_saves(saves);
  return saves;
}

bool is_saved(const std::vector<Save>& saves, const char* name) {
  return std::ranges::count(saves, name, &Save::name) > 0;
}

void deliver(std::vector<Save> saves, const std::map<std::string, Array>& results, Json report, const std::string& text,
             bool json) {
  for (Save& save : saves) save.array = results.at(save.name);
  report.update(write_saves(saves, json));
  if (json) {
    print_json(report);
  } else if (std::ranges::find(saves, "-", &Save::path) == saves.end()) {
    fmt::print("{}", text);
  }
}

void check_saves(const std::vector<Save>& saves) {
  for (const Save& save : saves) {
    if (save.path == "-") continue;
    const auto same = [&](const Save& other) { return destination(other) == destination(save); };
    if (std::count_if(saves.begin(), saves.end(), same) > 1)
      fail<UsageError>("two arrays are to be saved as '{}'", save.path);
    io::check_writable(save.path, save.array.dtype(), save.array.shape());
    const std::filesystem::path file = destination(save).first;
    const std::string folder = file.has_parent_path() ? file.parent_path() : ".";
    if (access(file.c_str(), W_OK) != 0 && access(folder.c_str(), W_OK) != 0) {
      fail<FileError>("cannot write '{}': {}", save.path, errno_text(errno));
    }
  }
}

Json write_saves(const std::vector<Save>& saves, bool json) {
  Json printed = Json::object();
  std::map<std::string, std::vector<std::pair<std::string, Array>>> archives;
  // One file that cannot be written does not cost the others.
  std::vector<std::string> errors;
  const auto write = [&](const std::string& path, const auto& content) {
    try {
      kernsmith::save(path, content);
    } catch (const FileError& error) {
      errors.emplace_back(error.what());
    }
  };
  for (const Save& save : saves) {
    const auto [file, member] = destination(save);
    if (!member.empty()) {
      archives[file].emplace_back(member, save.array);
    } else if (file != "-") {
      write(file, save.array);
    } else if (json) {
      printed[save.name] = as_json(io::to_host(save.array));
    } else {
      fmt::print("{}", io::format_table(io::to_host(save.array)));
    }
  }
  for (const auto& [file, members] : archives) write(file, members);
  if (!errors.empty()) throw FileError(join(errors, "\n"));
  return printed;
}

}  // namespace kernsmith::cli
