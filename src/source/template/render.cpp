#include "source/template/render.hpp"

#include "source/template/interpreter.hpp"
#include "source/template/library.hpp"
#include "source/template/problem.hpp"
#include "source/template/spelling.hpp"

namespace kernsmith::source {
namespace {

std::string spell_as_macro(const templates::Object& object) {
  if (object.dict() != nullptr) fail<templates::Problem>("a mapping has no spelling in C");
  const templates::Sequence* list = object.sequence();
  if (list == nullptr) return templates::spell(object);
  std::string text = "{";
  for (const templates::Object& item : list->items) {
    if (&item != list->items.data()) text += ", ";
    text += spell_as_macro(item);
  }
  return text + "}";
}

}  // namespace

Rendered render(const SourceFile& file, const Values& values, const TemplateLoader& loader) {
  templates::Library library(file, values, loader);
  auto [text, lines] = templates::Interpreter(library, values).run();
  if (text.empty() || text.ends_with('\n')) lines.pop_back();
  Rendered rendered{.text = std::move(text), .files = library.names(), .lines = std::move(lines)};
  rendered.used = library.used_values();
  return rendered;
}

std::map<std::string, Rendered> render_parts(const SourceFile& file, const Values& values, const TemplateLoader& loader,
                                             const std::vector<std::string>& names) {
  templates::Library library(file, values, loader);
  std::map<std::string, Rendered> parts;
  for (auto& [name, text] : templates::Interpreter(library, values).run_parts(names))
    parts[name] = {std::move(text.chars), library.names(), std::move(text.lines), library.used_values()};
  return parts;
}

std::vector<MacroOutline> list_macros(const SourceFile& file, const Values& values, const TemplateLoader& loader) {
  templates::Library library(file, values, loader);
  std::vector<MacroOutline> macros;
  for (const templates::Statement& statement : library.parsed(0).body) {
    if (const auto* macro = std::get_if<templates::MacroStatement>(&statement.content))
      macros.push_back(
          {std::string(macro->name), std::vector<std::string>(macro->parameters.begin(), macro->parameters.end())});
  }
  return macros;
}

std::string macro_text(std::string_view name, const Value& value) {
  try {
    return spell_as_macro(templates::from_value(value));
  } catch (const templates::Problem& problem) {
    fail<TemplateError>("no placeholder names '{}', and it cannot become a macro: {}", name, problem.what());
  }
}

}  // namespace kernsmith::source
