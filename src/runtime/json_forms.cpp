#include "runtime/json_forms.hpp"

#include <cmath>

#include "base/json_text.hpp"

namespace kernsmith::detail {
namespace {

constexpr std::array<std::string_view, 2> languages{"cuda", "opencl"};
constexpr std::array<std::string_view, 3> precisions{"half", "single", "double"};

template <class Enum, std::size_t N>
Json save_choice(std::optional<Enum> choice, const std::array<std::string_view, N>& names) {
  return choice ? Json(names.at(static_cast<int>(*choice))) : Json();
}

template <class Enum, std::size_t N>
std::optional<Enum> load_choice(const Json& json, const std::array<std::string_view, N>& names) {
  if (json.is_null()) return std::nullopt;
  const auto name = std::find(names.begin(), names.end(), json.get<std::string>());
  if (name == names.end()) fail<FileError>("the saved program is damaged: {} is not a known choice", json.dump());
  return static_cast<Enum>(name - names.begin());
}

}  // namespace

// JSON holds only UTF-8, and old source is often Latin-1: such text is stored as its bytes.
Json save_text(const std::string& text) {
  Json json = text;
  const auto dump = [&](Json::error_handler_t handler) { return json.dump(-1, ' ', false, handler); };
  if (dump(Json::error_handler_t::ignore) == dump(Json::error_handler_t::replace)) return json;
  return {{"bytes", std::vector<std::uint8_t>(text.begin(), text.end())}};
}

std::string load_text(const Json& json) {
  if (!json.is_object()) return json.get<std::string>();
  std::string text;
  for (const Json& byte : json.at("bytes").get_ref<const Json::array_t&>())
    text += static_cast<char>(load_integer(byte, 0, 255));
  return text;
}

std::int64_t load_integer(const Json& json, std::int64_t least, std::int64_t most) {
  const bool fits = json.is_number_unsigned() ? json.get<std::uint64_t>() <= INT64_MAX : json.is_number_integer();
  if (!fits || json.get<std::int64_t>() < least || json.get<std::int64_t>() > most)
    fail<FileError>("it is damaged: {:.60} is not a whole number from {} to {}", json.dump(), least, most);
  return json.get<std::int64_t>();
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
  if (json.is_number_integer()) return load_integer(json);
  if (json.is_number()) return json.get<double>();
  if (json.is_array()) return each_of<Value>(json, load_value);
  if (json.contains("float")) return std::strtod(json["float"].get<std::string>().c_str(), nullptr);
  if (json.contains("mapping")) return load_pairs<Value::Mapping>(json["mapping"], load_value);
  return load_text(json);
}

Json save_options(const ProgramOptions& options) {
  return {{"name", save_text(options.name)},
          {"language", save_choice(options.language, languages)},
          {"precision", save_choice(options.precision, precisions)},
          {"fast_math", options.fast_math},
          {"check", options.check},
          {"debug", options.debug},
          {"warns_of_unused_values", options.warns_of_unused_values},
          {"is_template", options.is_template},
          {"options", each_of<Json>(options.options, save_text)},
          {"include_dirs", each_of<Json>(options.include_dirs, save_text)},
          {"values", save_pairs(options.values, save_value)}};
}

ProgramOptions load_options(const Json& json) {
  return {.values = load_pairs<Values>(json.at("values"), load_value),
          .include_dirs = each_of<std::string>(json.at("include_dirs"), load_text),
          .options = each_of<std::string>(json.at("options"), load_text),
          .precision = load_choice<Precision>(json.at("precision"), precisions),
          .fast_math = json.at("fast_math").get<bool>(),
          .language = load_choice<Language>(json.at("language"), languages),
          .name = load_text(json.at("name")),
          .check = json.value("check", false),
          .debug = json.value("debug", false),
          .warns_of_unused_values = json.value("warns_of_unused_values", true),
          .is_template = json.value("is_template", true)};
}

Json parse_format(std::string_view text, std::string_view format, int version, std::string_view what) {
  if (const std::string excess = json_excess(text); !excess.empty()) fail<FileError>("the {} {}", what, excess);
  Json json = Json::parse(text);
  if (!json.is_object() || json.value("format", "") != format) fail<FileError>("this is not a {}", what);
  if (json.at("version") != version) {
    fail<FileError>("the {} has format version {}, and this kernsmith reads version {}; update it", what,
                    json["version"].dump(), version);
  }
  return json;
}

}  // namespace kernsmith::detail
