// canSAS XML, versions 1.0 and 1.1.
#include "io/refusal.hpp"
#include "solvers/scattering/data/readers.hpp"

#ifdef KERNSMITH_HAS_PUGIXML
#include <algorithm>
#include <cmath>
#include <pugixml.hpp>

#include "base/text.hpp"
#include "io/table/numbers.hpp"

namespace kernsmith::scattering {
namespace {

// Whatever their namespace's prefix.
std::vector<pugi::xml_node> children(const pugi::xml_node& parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node& node : parent.children()) {
    const std::string_view own = node.name();
    if (own.substr(own.find(':') + 1) == name) found.push_back(node);
  }
  return found;
}

Data read_curve(const pugi::xml_node& curve, const DataOptions& options) {
  Data data;
  Points& points = data.points;
  const std::pair<std::string_view, std::vector<double>*> columns[] = {
      {"Q", &points.q},     {"I", &data.intensity},       {"Idev", &data.uncertainty},
      {"Qdev", &points.dq}, {"dQl", &points.slit_length}, {"dQw", &points.slit_width}};
  const std::vector<pugi::xml_node> rows = children(curve, "Idata");
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const auto& [name, column] : columns) {
      const std::vector<pugi::xml_node> cells = children(rows[i], name);
      const std::string_view text = cells.empty() ? "" : trim(cells[0].child_value());
      if (text.empty() && name.size() > 1) continue;
      const std::optional<io::Number> number = io::parse_number(text, {});
      const std::optional<double> value = number ? io::to_element<double>(*number) : std::nullopt;
      if (!value) fail<io::Refusal>("{} of point {} is '{:.40}'; expected a number", name, i, printable(text));
      const std::string_view unit = cells[0].attribute("unit").value();
      const std::optional<double> absolute = intensity_factor(unit);
      if (name == "I") data.unit = absolute ? "1/cm" : printable(unit);
      // A point that lacks what others have gets a zero there.
      column->resize(rows.size());
      (*column)[i] = *value * (name.starts_with('I') ? absolute.value_or(1) : q_factor(name, unit, options));
    }
  }
  return data;
}

}  // namespace

std::vector<Data> read_cansas(std::string_view text, const DataOptions& options) {
  pugi::xml_document document;
  const pugi::xml_parse_result parsed =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) {
    fail<io::Refusal>("its XML is broken in line {}: {}", 1 + std::ranges::count(text.substr(0, parsed.offset), '\n'),
                      parsed.description());
  }
  const std::vector<pugi::xml_node> roots = children(document, "SASroot");
  if (roots.empty()) fail<io::Refusal>("it is XML, but has no SASroot as canSAS has");
  std::vector<Data> all;
  for (const pugi::xml_node& entry : children(roots[0], "SASentry")) {
    const std::vector<pugi::xml_node> titles = children(entry, "Title");
    for (const pugi::xml_node& curve : children(entry, "SASdata"))
      all.emplace_back(read_curve(curve, options)).title =
          titles.empty() ? "" : printable(trim(titles[0].child_value()));
  }
  return all;
}

}  // namespace kernsmith::scattering
#else
std::vector<kernsmith::scattering::Data> kernsmith::scattering::read_cansas(std::string_view, const DataOptions&) {
  fail<io::Refusal>("this build cannot read canSAS XML: install pugixml (libpugixml-dev), and build again");
}
#endif
