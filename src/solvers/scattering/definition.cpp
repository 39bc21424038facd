#include "solvers/scattering/definition.hpp"

#include <algorithm>
#include <cmath>

#include "base/embedded.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "formula/lines.hpp"
#include "io/table/numbers.hpp"

namespace kernsmith::scattering {
namespace {

constexpr std::string_view model_folder = "solvers/scattering/models/";
constexpr std::size_t max_parameters = 200;

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::string identifier(std::string_view word) {
  if (word.empty() || io::is_digit(word[0]) || !std::ranges::all_of(word, is_word_character))
    fail<ArgumentError>("'{}' is not a name as in C", printable(word));
  return std::string(word);
}

double number(std::string_view word) {
  const std::optional<double> value = io::parse_plain<double>(word);
  if (!value || std::isnan(*value)) fail<ArgumentError>("expected a number, and got '{}'", printable(word));
  return *value;
}

// The names before a bracket that are outside all brackets, comments and directives.
std::set<std::string, std::less<>> functions_in(std::string_view code) {
  std::set<std::string, std::less<>> names;
  std::string_view last;
  int depth = 0;
  for (std::size_t i = 0; i < code.size();) {
    const std::string_view rest = code.substr(i);
    std::size_t length = 1;
    if (rest.starts_with("/*")) {
      length = std::min(rest.find("*/", 2), rest.size()) + 2;
    } else if (rest.starts_with("//") || rest[0] == '#') {
      while (length < rest.size() && (rest[length] != '\n' || rest[length - 1] == '\\')) ++length;
    } else if (rest[0] == '"' || rest[0] == '\'') {
      while (length < rest.size() && rest[length] != rest[0] && rest[length] != '\n')
        length += rest[length] == '\\' ? 2 : 1;
      ++length;
    } else if (is_word_character(rest[0])) {
      while (length < rest.size() && is_word_character(rest[length])) ++length;
      last = rest.substr(0, length);
    } else if (std::isspace(static_cast<unsigned char>(rest[0])) == 0) {
      if (rest[0] == '(' && depth == 0 && !last.empty()) names.emplace(last);
      depth += (rest[0] == '(' || rest[0] == '{') - (rest[0] == ')' || rest[0] == '}');
      last = {};
    }
    i += length;
  }
  return names;
}

ParameterInfo read_row(std::string_view row) {
  const std::vector<std::string_view> words = split(row, " \t");
  if (words.size() < 6) fail<ArgumentError>("expected a name, unit, default, lower and upper limit, and role");
  constexpr std::string_view roles[] = {"plain", "count", "size", "angle", "sld"};
  const auto* role = std::ranges::find(roles, words[5]);
  if (role == std::end(roles))
    fail<ArgumentError>("the role is '{}'; expected one of {}", printable(words[5]), join(roles, ", "));
  ParameterInfo info{std::string(words[0]),
                     words[1] == "-" ? "" : printable(words[1]),
                     number(words[2]),
                     number(words[3]),
                     number(words[4]),
                     static_cast<Role>(role - roles),
                     words.size() > 6 ? printable(row.substr(words[6].data() - row.data())) : ""};
  if (!std::isfinite(info.value) || info.value < info.lower || info.value > info.upper)
    fail<ArgumentError>("the default of '{}' is not a finite number within its limits", printable(info.name));
  return info;
}

// NAME[4] has four elements, and NAME[n] as many as the parameter n can be.
void add_parameter(Definition& model, const ParameterInfo& row, const std::vector<ParameterInfo>& rows) {
  const std::size_t bracket = row.name.ends_with(']') ? row.name.find('[') : std::string::npos;
  const std::string stem = identifier(std::string_view(row.name).substr(0, bracket));
  const bool is_list = bracket != std::string::npos;
  double length = 1;
  if (is_list) {
    const std::string inside = row.name.substr(bracket + 1, row.name.size() - bracket - 2);
    const auto control = std::ranges::find(rows, inside, &ParameterInfo::name);
    length = control != rows.end() ? control->upper : number(inside);
  }
  if (length < 1 || length + static_cast<double>(model.parameters.size()) > max_parameters)
    fail<ArgumentError>("a list has at least one element, and a model at most {} parameters", max_parameters);
  model.members.push_back(is_list ? fmt::format("{}[{}]", stem, static_cast<int>(length)) : stem);
  for (int i = 0; i < static_cast<int>(length); ++i) {
    model.parameters.push_back(row);
    model.parameters.back().name = is_list ? fmt::format("{}{}", stem, i + 1) : stem;
    model.fields.push_back(is_list ? fmt::format("{}[{}]", stem, i) : stem);
  }
  if (row.role != Role::Angle) return;
  constexpr std::string_view order[] = {"theta", "phi", "psi"};
  if (model.angles == 3 || row.name != order[model.angles++])
    fail<ArgumentError>("the angles are theta, phi and perhaps psi, in that order");
}

void add_setting(Definition& model, std::string_view key, std::string_view value) {
  const auto position = [&](const std::string& name) {
    const std::size_t found = model.find(name);
    if (found == model.parameters.size()) fail<ArgumentError>("there is no parameter '{}'", printable(name));
    return found;
  };
  if (key == "title") {
    model.title = printable(value);
  } else if (key == "needs") {
    model.needs = printable(value);
  } else if (key == "radii") {
    for (const std::string_view mode : split(value, ",")) model.radii.push_back(printable(trim(mode)));
  } else if (key == "derived") {
    for (const std::string_view name : split(value, ", ")) model.members.push_back(identifier(name));
  } else if (key == "table") {
    const std::vector<std::string_view> words = split(value, ", \t");
    if (words.size() < 2) fail<ArgumentError>("expected a table's name, and its numbers");
    std::vector<double>& table = model.tables[identifier(words[0])];
    for (const std::string_view word : std::span(words).subspan(1)) table.push_back(number(word));
  } else if (key == "diameter") {
    model.diameter.emplace(value, position);
  } else if (key == "width along a" || key == "width along b" || key == "width along c") {
    model.widths[key.back() - 'a'].emplace(value, position);
  } else if (key == "prism") {
    model.prism = position(std::string(value));
  } else if (key == "cost") {
    model.cost = std::clamp(number(value), 1.0, 1e6);
  } else if (key == "symmetry" && value == "mirrors") {
    model.has_mirrors = true;
  } else if (key == "precision" && value == "float64") {
    model.needs_double = true;
  } else {
    fail<ArgumentError>(
        "unknown line '{:.60}'; expected title, parameter, radii, derived, table, needs, diameter, width along a, b or "
        "c, "
        "prism, cost, 'symmetry: mirrors' or 'precision: float64'. An empty line ends the header",
        printable(key));
  }
}

void check_functions(const Definition& model) {
  const int mains = model.has("amplitude") + model.has("section") + model.has("intensity") +
                    model.has("mean_amplitudes") + model.has("structure_factor");
  const auto require = [](bool holds, std::string_view rule) {
    if (!holds) fail<ArgumentError>("{}", rule);
  };
  require(mains == 1,
          "it must define exactly one of amplitude, section, intensity, mean_amplitudes and structure_factor");
  require(model.has("volume") || !(model.has("amplitude") || model.has("section")),
          "a shape needs the function volume");
  require(model.angles != 1, "theta needs phi beside it");
  require(model.has("section") == model.prism.has_value(), "a section and a 'prism:' line need each other");
  require(model.has("effective_radius") == !model.radii.empty(),
          "effective_radius and a 'radii:' line need each other");
  require(!model.is_averaged() || model.diameter, "an oriented shape needs a 'diameter:' line");
  require(model.has("oriented_intensity") == (model.angles > 0 && !model.is_averaged()),
          "oriented_intensity is for, and needed by, a model that has angles and its own 1-D average");
  require(!model.has("detector_intensity") || model.angles == 0, "detector_intensity is for a model without angles");
  require(!model.prism || (model.angles > 0 && model.parameters[*model.prism].role == Role::Size),
          "a prism has angles, and its length is a size");
  require(!model.prism || !(model.has("is_valid") || model.has("prepare")), "a prism cannot have is_valid or prepare");
  require(!model.has("structure_factor") || (model.angles == 0 && model.find("radius_effective") == 0 &&
                                             model.parameters.size() > 1 && model.find("volfraction") == 1),
          "a structure factor starts with the parameters radius_effective and volfraction, and has no angles");
}

}  // namespace

Definition::Definition(std::string model_name, std::string model_text)
    : name(std::move(model_name)), text(formula::plain_signs(normalize_text(std::move(model_text)))) {
  std::size_t line = 1;
  try {
    std::vector<std::pair<std::string_view, std::string_view>> header;
    for (std::string_view rest = text; rest.starts_with("//");) {
      const std::string_view own = rest.substr(2, rest.find('\n') - 2);
      const std::size_t colon = std::min(own.find(':'), own.size());
      header.emplace_back(trim(own.substr(0, colon)), trim(own.substr(std::min(colon + 1, own.size()))));
      rest.remove_prefix(std::min(own.size() + 3, rest.size()));
    }
    if (header.empty() || header[0].first != "scattering model")
      fail<ArgumentError>("a model file starts with '// scattering model: 1'");
    if (header[0].second != "1")
      fail<ArgumentError>("its format is version {:.20}, and this release reads 1", printable(header[0].second));
    // Lists and formulas may name a parameter that comes later.
    std::vector<ParameterInfo> rows;
    for (line = 2; line <= header.size(); ++line) {
      if (header[line - 1].first == "parameter") rows.push_back(read_row(header[line - 1].second));
    }
    auto row = rows.begin();
    for (line = 2; line <= header.size(); ++line) {
      if (header[line - 1].first == "parameter") add_parameter(*this, *row++, rows);
    }
    for (line = 2; line <= header.size(); ++line) {
      if (header[line - 1].first != "parameter") add_setting(*this, header[line - 1].first, header[line - 1].second);
    }
    line = 0;
    functions = functions_in(text);
    check_functions(*this);
  } catch (const ArgumentError& error) {
    fail<ArgumentError>("{}{}: {}", printable(name), line > 0 ? fmt::format(":{}", line) : "", error.what());
  }
}

std::size_t Definition::find(std::string_view parameter) const {
  return std::ranges::find(parameters, parameter, &ParameterInfo::name) - parameters.begin();
}

std::optional<std::string_view> built_in_model(std::string_view name) {
  const std::string path = fmt::format("{}{}.cu", model_folder, name);
  const auto file = std::ranges::find(solver_files(), path, &EmbeddedFile::path);
  return file != solver_files().end() ? std::optional(file->text) : std::nullopt;
}

std::vector<std::string> models() {
  std::vector<std::string> all;
  for (const EmbeddedFile& file : solver_files()) {
    if (file.path.starts_with(model_folder))
      all.emplace_back(file.path.substr(model_folder.size(), file.path.rfind('.') - model_folder.size()));
  }
  return all;
}

}  // namespace kernsmith::scattering
