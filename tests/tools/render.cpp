// Renders templates for tests/python/test_templates.py. Each line of the input is a JSON object with "text", and
// perhaps "values" and "files"; each line of the output has "text", or "error".

#include "source/template/render.hpp"

#include <iostream>
#include <kernsmith/error.hpp>
#include <nlohmann/json.hpp>

namespace {

namespace ks = kernsmith;
using Json = nlohmann::ordered_json;

ks::Value to_value(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (json.is_array()) {
    ks::Value::List list;
    for (const Json& item : json) list.push_back(to_value(item));
    return list;
  }
  if (json.is_null()) return {};
  ks::Value::Mapping mapping;
  for (const auto& [key, item] : json.items()) mapping.emplace_back(key, to_value(item));
  return mapping;
}

Json answer(const Json& request) {
  const Json files = request.value("files", Json::object());
  const Json given = request.value("values", Json::object());
  ks::Values values;
  for (const auto& [name, value] : given.items()) values.emplace(name, to_value(value));
  const auto loader = [&](const std::string& name, const std::string&) -> std::optional<ks::source::SourceFile> {
    if (!files.contains(name)) return std::nullopt;
    return ks::source::SourceFile{name, files.at(name)};
  };
  try {
    return {{"text", ks::source::render({"main.cu", request.at("text")}, values, loader).text}};
  } catch (const ks::TemplateError& error) {
    return {{"error", error.what()}};
  }
}

}  // namespace

int main() {
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << answer(Json::parse(line)).dump(-1, ' ', false, Json::error_handler_t::replace) << '\n';
  }
}
