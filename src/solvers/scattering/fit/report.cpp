// A fit's result as a table, as JSON and as files.
#include <algorithm>
#include <cmath>
#include <kernsmith/solvers/scattering/fit.hpp>
#include <nlohmann/json.hpp>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace kernsmith::scattering {
namespace {

using Json = nlohmann::ordered_json;
using Lines = std::vector<std::vector<std::string>>;

// Two digits of the uncertainty, and the value to the same place.
std::vector<std::string> row_of(const FittedParameter& each, const std::string& remark) {
  const double ratio = std::abs(each.value) / each.uncertainty;
  const int digits =
      ratio > 0 && std::isfinite(ratio)
          ? static_cast<int>(std::floor(std::log10(std::abs(each.value))) - std::floor(std::log10(each.uncertainty))) +
                2
          : 6;
  const auto tidy = [](const std::string& text) {
    return text.ends_with('.') ? text.substr(0, text.size() - 1) : text;
  };
  return {each.name, tidy(fmt::format("{:#.{}g}", each.value, std::clamp(digits, 4, 15))),
          std::isinf(each.uncertainty) ? "undetermined" : tidy(fmt::format("{:#.2g}", each.uncertainty)), remark};
}

std::string correlation_table(const FitResult& result) {
  Lines lines{{"Correlations"}};
  for (std::size_t i = 1; i < result.free.size(); ++i) {
    lines[0].push_back(result.free[i - 1].name);
    std::vector<std::string>& line = lines.emplace_back(result.free.size());
    line[0] = result.free[i].name;
    for (std::size_t k = 0; k < i; ++k) {
      const double correlation = result.correlations.at(i).at(k);
      line[k + 1] = std::isnan(correlation) ? "?" : fmt::format("{:.2f}", correlation);
    }
  }
  return format_table(lines, 1);
}

Json json_of(const Value& value) {
  if (const auto* text = value.get_if<std::string>()) return *text;
  if (const auto* whole = value.get_if<std::int64_t>()) return *whole;
  if (const auto* real = value.get_if<double>()) return *real;
  if (const auto* truth = value.get_if<bool>()) return static_cast<int>(*truth);
  return nullptr;
}

std::string curve_table(const FitResult& result, char separator) {
  const bool is_2d =
      std::ranges::any_of(result.curves, [](const FittedCurve& each) { return each.data.points.is_2d(); });
  const bool is_numbered = result.curves.size() > 1;
  std::string text = fmt::format("{} I dI model residual{}\n", is_2d ? "qx qy" : "q", is_numbered ? " data_set" : "");
  for (std::size_t k = 0; k < result.curves.size(); ++k) {
    const FittedCurve& curve = result.curves[k];
    const Data& data = curve.data;
    for (std::size_t i = 0; i < curve.intensity.size(); ++i) {
      text += fmt::format("{} ", data.points.q[i]);
      if (is_2d) text += fmt::format("{} ", data.points.is_2d() ? data.points.qy[i] : 0);
      text += fmt::format("{} {} {} {}", data.intensity[i], data.uncertainty.empty() ? 1 : data.uncertainty[i],
                          curve.intensity[i], curve.residuals[i]);
      text += is_numbered ? fmt::format(" {}\n", k) : "\n";
    }
  }
  std::ranges::replace(text, ' ', separator);
  return separator == ' ' ? "# " + text : text;
}

}  // namespace

std::string FitResult::table() const {
  if (!error.empty()) return "Failed: " + error + "\n";
  std::string text;
  for (std::size_t i = 0; i < curves.size(); ++i) {
    const FittedCurve& curve = curves[i];
    text += fmt::format("{}{} on {} points{}{}{}\n", curves.size() > 1 ? fmt::format("[{}] ", i) : "",
                        printable(curve.model), curve.intensity.size(), curve.data.source.empty() ? "" : " of ",
                        printable(curve.data.source),
                        curves.size() > 1 ? fmt::format(", chi squared {:.6g}", curve.chi_squared) : "");
  }
  Lines lines{{"Parameter", "Value", "Uncertainty", ""}};
  for (const FittedParameter& each : free) lines.push_back(row_of(each, each.is_at_bound ? "at a bound" : ""));
  for (const FittedParameter& each : tied) lines.push_back(row_of(each, "tied"));
  text += "\n" + format_table(lines, 1);
  if (free.size() > 1 && free.size() <= 10) text += "\n" + correlation_table(*this);
  text += fmt::format("\nReduced chi squared {:.4g} ({:.6g} for {} degrees of freedom); {} evaluations in {}\n",
                      reduced_chi_squared, chi_squared, degrees_of_freedom, evaluations, format_seconds(seconds));
  for (const std::string& note : notes) text += "Note: " + note + "\n";
  return text;
}

std::string FitResult::json() const {
  Json all{{"format", "kernsmith scattering fit"}, {"version", 1}};
  if (!error.empty()) all["error"] = error;
  all["free"] = all["tied"] = Json::object();
  for (const FittedParameter& each : free) {
    all["free"][each.name] = {{"value", each.value},
                              {"uncertainty", each.uncertainty},
                              {"bounds", {each.bounds.lower, each.bounds.upper}},
                              {"is_at_bound", each.is_at_bound}};
  }
  for (const FittedParameter& each : tied)
    all["tied"][each.name] = {{"value", each.value}, {"uncertainty", each.uncertainty}};
  all["correlations"] = correlations;
  all.update({{"chi_squared", chi_squared},
              {"reduced_chi_squared", reduced_chi_squared},
              {"degrees_of_freedom", degrees_of_freedom},
              {"evaluations", evaluations},
              {"seconds", seconds},
              {"converged", converged},
              {"notes", notes},
              {"data", Json::array()}});
  for (const FittedCurve& curve : curves) {
    Json parameters = Json::object();
    for (const auto& [name, value] : curve.parameters) parameters[name] = json_of(value);
    all["data"].push_back({{"source", curve.data.source},
                           {"title", curve.data.title},
                           {"model", curve.model},
                           {"points", curve.intensity.size()},
                           {"chi_squared", curve.chi_squared},
                           {"parameters", parameters}});
  }
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

void FitResult::save(const std::string& path) const {
  const std::string suffix = path.substr(std::min(path.rfind('.'), path.size()));
  if (suffix == ".json") return write_file(path, json());
  if (suffix == ".svg") return write_file(path, plot());
  if (suffix != ".txt" && suffix != ".dat" && suffix != ".csv" && suffix != ".tsv")
    fail<FileError>("cannot write '{}': expected the suffix .json, .svg, .txt, .dat, .csv or .tsv", printable(path));
  write_file(path, curve_table(*this, suffix == ".csv" ? ',' : suffix == ".tsv" ? '\t' : ' '));
}

}  // namespace kernsmith::scattering
