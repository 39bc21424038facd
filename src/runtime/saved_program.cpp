#include <cmath>
#include <kernsmith/program.hpp>
#include <nlohmann/json.hpp>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "runtime/program_state.hpp"
#include "source/preprocess/preprocessor.hpp"
#include "source/program_tokens.hpp"

namespace kernsmith {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view format_name = "kernsmith program";
constexpr int format_version = 1;
constexpr int max_depth = 200;
constexpr std::array<std::string_view, 2> languages{"cuda", "opencl"};
constexpr std::array<std::string_view, 3> precisions{"half", "single", "double"};

// JSON holds only UTF-8, and old source is often Latin-1: such text is stored as its bytes.
Json save_text(const std::string& text) {
  Json json = text;
  const auto dump = [&](Json::error_handler_t handler) { return json.dump(-1, ' ', false, handler); };
  if (dump(Json::error_handler_t::ignore) == dump(Json::error_handler_t::replace)) return json;
  return {{"bytes", std::vector<std::uint8_t>(text.begin(), text.end())}};
}

std::string load_text(const Json& json) {
  if (!json.is_object()) return json.get<std::string>();
  const auto bytes = json.at("bytes").get<std::vector<std::uint8_t>>();
  return {bytes.begin(), bytes.end()};
}

template <class Item, class Range, class F>
std::vector<Item> each_of(const Range& range, F convert) {
  std::vector<Item> items;
  items.reserve(range.size());
  for (const auto& item : range) items.push_back(convert(item));
  return items;
}

// Named things are lists of pairs, which keeps their order and lets a name be any text.
template <class Range, class F>
Json save_pairs(const Range& pairs, F save) {
  return each_of<Json>(pairs,
                       [&](const auto& pair) { return Json::array({save_text(pair.first), save(pair.second)}); });
}

template <class Container, class F>
Container load_pairs(const Json& json, F load) {
  Container pairs;
  for (const Json& pair : json.get_ref<const Json::array_t&>())
    pairs.insert(pairs.end(), {load_text(pair.at(0)), load(pair.at(1))});
  return pairs;
}

Json save_value(const Value& value) {
  if (const auto* truth = value.get_if<bool>()) return *truth;
  if (const auto* integer = value.get_if<std::int64_t>()) return *integer;
  if (const auto* real = value.get_if<double>())
    return std::isfinite(*real) ? Json(*real) : Json{{"float", fmt::format("{}", *real)}};
  if (const auto* text = value.get_if<std::string>()) return save_text(*text);
  if (const auto* list = value.get_if<Value::List>()) return each_of<Json>(*list, save_value);
  if (const auto* mapping = value.get_if<Value::Mapping>()) return {{"mapping", save_pairs(*mapping, save_value)}};
  return nullptr;
}

Value load_value(const Json& json) {
  if (json.is_null()) return {};
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  if (json.is_array()) return each_of<Value>(json, load_value);
  if (json.contains("float")) return std::strtod(json["float"].get<std::string>().c_str(), nullptr);
  if (json.contains("mapping")) return load_pairs<Value::Mapping>(json["mapping"], load_value);
  return load_text(json);
}

template <class Enum, std::size_t N>
std::optional<Enum> load_choice(const Json& json, const std::array<std::string_view, N>& names) {
  if (json.is_null()) return std::nullopt;
  const auto name = std::find(names.begin(), names.end(), json.get<std::string>());
  if (name == names.end()) fail<FileError>("the saved program is damaged: {} is not a known choice", json.dump());
  return static_cast<Enum>(name - names.begin());
}

// Which headers are read depends on the target, and the program may be loaded for any.
void read_all_headers(detail::ProgramState& program) {
  const source::Input& input = program.input;
  source::gather_headers(*program.files, {program.file.name, input.rendered.text}, input.options.include_dirs);
  for (const auto dialect : {source::Dialect::HostCxx, source::Dialect::CudaCxx, source::Dialect::OpenclC}) {
    try {
      source::read_program(input, *program.files, {.dialect = dialect}, "");
    } catch (const CompileError&) {  // NOLINT(bugprone-empty-catch): it comes again when that target compiles.
    }
  }
}

}  // namespace

std::string Program::serialize() const {
  read_all_headers(*state_);
  const ProgramOptions& given = state_->options;
  const Json json{{"format", format_name},
                  {"version", format_version},
                  {"name", save_text(given.name)},
                  {"language", languages.at(static_cast<int>(language()))},
                  {"precision", given.precision ? Json(precisions.at(static_cast<int>(*given.precision))) : Json()},
                  {"fast_math", given.fast_math},
                  {"options", each_of<Json>(given.options, save_text)},
                  {"include_dirs", each_of<Json>(given.include_dirs, save_text)},
                  {"values", save_pairs(given.values, save_value)},
                  {"source", save_text(source())},
                  {"files", save_pairs(state_->files->snapshot(), save_text)}};
  return json.dump(1) + "\n";
}

Program Program::deserialize(std::string_view text) {
  try {
    const Json json = Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
      if (depth > max_depth) fail<FileError>("the saved program is nested more than {} deep", max_depth);
      return true;
    });
    if (!json.is_object() || json.value("format", "") != format_name)
      fail<FileError>("this is not a saved kernsmith program");
    if (json.at("version") != format_version) {
      fail<FileError>("the program was saved in format version {}, and this kernsmith reads version {}; update it",
                      json["version"].dump(), format_version);
    }
    ProgramOptions options{.values = load_pairs<Values>(json.at("values"), load_value),
                           .include_dirs = each_of<std::string>(json.at("include_dirs"), load_text),
                           .options = each_of<std::string>(json.at("options"), load_text),
                           .precision = load_choice<Precision>(json.at("precision"), precisions),
                           .fast_math = json.at("fast_math").get<bool>(),
                           .language = load_choice<Language>(json.at("language"), languages),
                           .name = load_text(json.at("name"))};
    auto files = std::make_unique<source::SourceFiles>(
        load_pairs<std::map<std::string, std::string>>(json.at("files"), load_text));
    return Program(
        std::make_shared<detail::ProgramState>(load_text(json.at("source")), std::move(options), std::move(files)));
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    fail<FileError>("this is not a saved kernsmith program, or it is damaged: {}",
                    cause.substr(cause.find("] ") + 2, 200));
  }
}

void Program::save(const std::string& path) const { write_file(path, serialize()); }

Program Program::load(const std::string& path) {
  const std::string text = read_file(path);
  try {
    return deserialize(text);
  } catch (const FileError& error) {
    fail<FileError>("cannot load '{}': {}", path, error.what());
  }
}

}  // namespace kernsmith
