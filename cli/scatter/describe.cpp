// `scatter models` and `scatter data`.
#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "flags.hpp"
#include "output.hpp"
#include "words.hpp"

namespace kernsmith::cli {
namespace {

using scattering::Model;
using Role = scattering::ParameterInfo::Role;

constexpr const char* role_names[] = {"plain", "count", "size", "angle", "sld", "magnetic"};

Json json_of(const Model& model) {
  Json parameters = Json::array();
  for (const scattering::ParameterInfo& each : model.parameters()) {
    parameters.push_back({{"name", each.name},
                          {"unit", each.unit},
                          {"default", each.value},
                          {"limits", {each.lower, each.upper}},
                          {"role", role_names[static_cast<int>(each.role)]},
                          {"description", each.description}});
  }
  return {{"name", model.name()},
          {"title", model.title()},
          {"parameters", parameters},
          {"radius_modes", model.radius_modes()}};
}

void describe(const Model& model) {
  std::vector<std::vector<std::string>> lines{{"Parameter", "Default", "Unit", "Limits", "Meaning"}};
  std::map<Role, std::vector<std::string>> names;
  for (const scattering::ParameterInfo& each : model.parameters()) {
    names[each.role].push_back(each.name);
    if (each.role == Role::Magnetic) continue;
    const bool is_limited = std::isfinite(each.lower) || std::isfinite(each.upper);
    lines.push_back({each.name, fmt::format("{:g}", each.value), each.unit,
                     is_limited ? fmt::format("{:g} to {:g}", each.lower, each.upper) : "", each.description});
  }
  fmt::print("{}: {}\n\n{}", printable(model.name()), model.title(), format_table(lines, 5));
  const auto add = [](std::string_view what, const std::vector<std::string>& list) {
    if (!list.empty()) fmt::print("\n{}: {}\n", what, join(list, ", "));
  };
  add("With a distribution (NAME_pd, NAME_pd_n, NAME_pd_nsigma, NAME_pd_type)", names[Role::Size]);
  add("With jitter in 2-D, by the same four", names[Role::Angle]);
  add("Magnetic, in 2-D", names[Role::Magnetic]);
  add("Effective radii, from mode 1 on", model.radius_modes());
}

}  // namespace

void scatter_models(const ScatterFlags& flags, bool json) {
  if (flags.show_source) {
    if (flags.model.empty()) fail<UsageError>("--show-source needs a model");
    for (const auto& [name, text] : Model(flags.model).sources()) fmt::print("{}", text);
    return;
  }
  if (!flags.model.empty()) return json ? print_json(json_of(Model(flags.model))) : describe(Model(flags.model));
  Json all = Json::array();
  std::vector<std::vector<std::string>> lines;
  for (const std::string& name : scattering::models()) {
    const Model model(name);
    all.push_back(json_of(model));
    lines.push_back({name, model.title()});
  }
  json ? print_json({{"models", all}}) : fmt::print("{}", format_table(lines, 2));
}

void scatter_data(const ScatterFlags& flags, bool json) {
  Json all = Json::array();
  std::vector<std::vector<std::string>> lines{
      {"Entry", "Points", "q (1/Ang)", "Unit", "Uncertainties", "Resolution", "Title"}};
  for (const std::string& file : flags.arguments) {
    for (const scattering::Data& data : scattering::load_entries(file, parse_data_options(flags))) {
      const scattering::Points& points = data.points;
      std::vector<double> q = points.q;
      for (std::size_t i = 0; i < points.qy.size(); ++i) q[i] = std::hypot(q[i], points.qy[i]);
      const auto [low, high] = std::ranges::minmax(q);
      const char* resolution = !points.slit_length.empty() || !points.slit_width.empty() ? "slit"
                               : !points.dq.empty() || !points.dq_tangential.empty()     ? "pinhole"
                                                                                         : "none";
      all.push_back({{"source", data.source},
                     {"title", data.title},
                     {"points", q.size()},
                     {"dimensions", 1 + points.is_2d()},
                     {"q_range", {low, high}},
                     {"unit", data.unit},
                     {"has_uncertainties", !data.uncertainty.empty()},
                     {"resolution", resolution}});
      lines.push_back({printable(data.source), fmt::format("{}{}", q.size(), points.is_2d() ? " in 2-D" : ""),
                       fmt::format("{:.4g} to {:.4g}", low, high), data.unit, data.uncertainty.empty() ? "no" : "yes",
                       resolution, data.title});
    }
  }
  json ? print_json({{"entries", all}}) : fmt::print("{}", format_table(lines, 7));
}

}  // namespace kernsmith::cli
