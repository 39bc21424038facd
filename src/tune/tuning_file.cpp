#include "tune/tuning_file.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <thread>

#include "base/files.hpp"
#include "base/json_text.hpp"
#include "base/text.hpp"
#include "runtime/json_forms.hpp"

namespace kernsmith {
namespace {

constexpr std::array<std::string_view, 5> outcomes{"ok", "wrong", "refused", "crashed", "timed out"};

}  // namespace

std::string_view name_of(Trial::Outcome outcome) { return outcomes.at(static_cast<std::size_t>(outcome)); }

namespace detail {
namespace {

constexpr std::string_view format_name = "kernsmith tunings";
constexpr int format_version = 1;

Json save_values(const Values& values) {
  Json json = Json::object();
  for (const auto& [name, value] : values) json[name] = save_value(value);
  return json;
}

Values load_values(const Json& json) {
  Values values;
  for (const auto& [name, value] : json.get_ref<const Json::object_t&>()) values[name] = load_value(value);
  return values;
}

Json save_trial(const Trial& trial) {
  Json json{{"values", save_values(trial.values)}, {"outcome", name_of(trial.outcome)}};
  if (trial.outcome == Trial::Outcome::Ok) json["seconds"] = trial.seconds;
  if (trial.is_finalist) json["finalist"] = true;
  if (!trial.message.empty()) json["message"] = trial.message;
  return json;
}

Trial load_trial(const Json& json) {
  const auto outcome = std::find(outcomes.begin(), outcomes.end(), json.at("outcome").get<std::string>());
  if (outcome == outcomes.end()) fail<FileError>("it is damaged: {} is not an outcome", json["outcome"].dump());
  const double seconds = outcome == outcomes.begin() ? json.at("seconds").get<double>() : 0;
  if (outcome == outcomes.begin() && !(seconds > 0))
    fail<FileError>("it is damaged: a trial takes {} seconds", seconds);
  return {load_values(json.at("values")), static_cast<Trial::Outcome>(outcome - outcomes.begin()), seconds,
          json.value("finalist", false), json.value("message", "")};
}

Json save_size(const SizeEntry& entry) {
  if (entry.dtype.empty()) return {{"name", entry.name}, {"value", entry.extents.at(0)}};
  return {{"name", entry.name}, {"dtype", entry.dtype}, {"shape", entry.extents}};
}

SizeEntry load_size(const Json& json) {
  const auto name = json.at("name").get<std::string>();
  const std::string dtype = json.value("dtype", "");
  if (dtype.empty()) return {name, dtype, {load_integer(json.at("value"))}};
  const auto load_extent = [](const Json& extent) { return load_integer(extent, 0); };
  return {name, dtype, each_of<std::int64_t>(json.at("shape").get_ref<const Json::array_t&>(), load_extent)};
}

StoredTuning load_tuning(const Json& json) {
  const auto text = [&](const char* key) { return json.at(key).get<std::string>(); };
  return {text("kernel"), text("source"), text("device"),
          each_of<SizeEntry>(json.at("size").get_ref<const Json::array_t&>(), load_size),
          // With its type named, or g++ 12 destroys its members twice when a later field throws.
          Tunable{.threads = text("threads"),
                  .grid = text("grid"),
                  .block = text("block"),
                  .shared = text("shared"),
                  .locals = json.at("locals").get<std::map<std::string, std::string>>()},
          json.at("where").get<std::vector<std::string>>(), load_values(json.at("reference")), text("judged_by"),
          json.at("timeout").get<double>(),
          each_of<Trial>(json.at("trials").get_ref<const Json::array_t&>(), load_trial)};
}

// One line for each trial, so that the file can be read, and compared with an earlier one.
std::string write_tuning(const StoredTuning& tuning) {
  const auto dump = [](const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); };
  const Json head{{"kernel", tuning.kernel},
                  {"source", tuning.source},
                  {"device", tuning.device},
                  {"size", each_of<Json>(tuning.size, save_size)},
                  {"threads", tuning.launch.threads},
                  {"grid", tuning.launch.grid},
                  {"block", tuning.launch.block},
                  {"shared", tuning.launch.shared},
                  {"locals", tuning.launch.locals},
                  {"where", tuning.where},
                  {"reference", save_values(tuning.reference)},
                  {"judged_by", tuning.judged_by},
                  {"timeout", tuning.timeout}};
  std::string text = " {\n";
  for (const auto& field : head.items()) text += fmt::format("  \"{}\": {},\n", field.key(), dump(field.value()));
  const auto lines =
      each_of<std::string>(tuning.trials, [&](const Trial& trial) { return "   " + dump(save_trial(trial)); });
  return text + "  \"trials\": [\n" + join(lines, ",\n") + "\n  ]\n }";
}

std::vector<StoredTuning> read_if_present(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored) ? read_tunings(path) : std::vector<StoredTuning>();
}

// The folder is locked, since the file is replaced. One that cannot be locked is written to all the same.
Descriptor lock_folder_of(const std::string& path) {
  Descriptor folder(open(std::filesystem::absolute(path).parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  for (int tries = 0; folder && flock(folder.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK && tries < 1000;
       ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return folder;
}

}  // namespace

std::vector<StoredTuning> read_tunings(const std::string& path) {
  const std::string text = read_text_file(path, max_json_bytes);
  try {
    return read_format(text, format_name, format_version, "file of kernsmith's tunings", [](const Json& json) {
      return each_of<StoredTuning>(json.at("tunings").get_ref<const Json::array_t&>(), load_tuning);
    });
  } catch (const FileError& error) {
    fail<FileError>("cannot read '{}': {}", path, error.what());
  }
}

std::optional<StoredTuning> find_tuning(const std::string& path, const StoredTuning& subject) {
  for (StoredTuning& tuning : read_if_present(path)) {
    if (tuning.has_same_subject(subject)) return std::move(tuning);
  }
  return std::nullopt;
}

void store_tuning(const std::string& path, const StoredTuning& tuning) {
  const Descriptor lock = lock_folder_of(path);
  std::vector<StoredTuning> all = read_if_present(path);
  std::erase_if(all, [&](const StoredTuning& each) { return each.has_same_subject(tuning); });
  all.push_back(tuning);
  write_file(path, fmt::format("{{\"format\": \"{}\", \"version\": {}, \"tunings\": [\n{}\n]}}\n", format_name,
                               format_version, join(each_of<std::string>(all, write_tuning), ",\n")));
}

void rank_trials(std::vector<Trial>& trials) {
  const auto rank = [](const Trial& trial) { return std::tuple(trial.outcome, !trial.is_finalist, trial.seconds); };
  std::stable_sort(trials.begin(), trials.end(), [&](const Trial& a, const Trial& b) { return rank(a) < rank(b); });
}

}  // namespace detail
}  // namespace kernsmith
