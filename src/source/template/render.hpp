#pragma once

#include <functional>
#include <kernsmith/value.hpp>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace kernsmith::source {

/// A named text, with "\n" line endings.
struct SourceFile {
  std::string name;
  std::string text;
};

/// Finds the file that `{% include "name" %}` means in the file called `from`.
using TemplateLoader = std::function<std::optional<SourceFile>(const std::string& name, const std::string& from)>;

/// Where a line of rendered text was written.
struct LineOrigin {
  int file = 0;  ///< Index into Rendered::files.
  int line = 1;
};

struct Rendered {
  std::string text;
  std::vector<std::string> files;  ///< The main file comes first.
  std::vector<LineOrigin> lines;   ///< One for each line of `text`, a last one without "\n" included.
  std::set<std::string> used;      ///< The given values that the template names, on any branch.
};

/// Fills `values` into Jinja, `%(NAME)s` and `$NAME` spellings. Plain C comes back as it is.
/// Throws TemplateError with a message that starts "FILE:LINE: ".
Rendered render(const SourceFile& file, const Values& values, const TemplateLoader& loader);

/// The top-level macros and variables of `file` that `names` lists, as far as it has them. A macro is called with the
/// values that its parameters name. Throws TemplateError.
std::map<std::string, Rendered> render_parts(const SourceFile& file, const Values& values, const TemplateLoader& loader,
                                             const std::vector<std::string>& names);

struct MacroOutline {
  std::string name;
  std::vector<std::string> parameters;
};

/// The macros that `file` defines outside any block. Throws TemplateError.
std::vector<MacroOutline> list_macros(const SourceFile& file, const Values& values, const TemplateLoader& loader);

/// The replacement text of a plain macro that has this value. Throws TemplateError if it has none.
std::string macro_text(std::string_view name, const Value& value);

}  // namespace kernsmith::source
