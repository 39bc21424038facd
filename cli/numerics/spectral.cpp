#include <kernsmith/solvers/linalg.hpp>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "data.hpp"

namespace kernsmith::cli {
namespace {

// A table of one number, row or column has lost its axes.
Array load_matrices(const DataFlags& flags) {
  const Array data = load_data(flags);
  return data.ndim() == 1 ? data.reshape({data.size(), 1}) : data;
}

linalg::JacobiOptions jacobi_options(const SpectralFlags& flags, const std::vector<Save>& saves) {
  return {is_saved(saves, "eigenvectors") || is_saved(saves, "U") || is_saved(saves, "Vh"), flags.max_sweeps,
          !flags.keep_going};
}

// With nothing to save, the values are printed.
std::vector<Save> saves_or_values(const DataFlags& flags, const std::vector<std::string>& known, const char* values) {
  DataFlags completed = flags;
  if (flags.saves.empty()) completed.saves = {values + std::string("=-")};
  return parse_result_saves(completed, known);
}

void deliver_spectra(const std::vector<Save>& saves, std::map<std::string, Array> results, const Array& matrices,
                     const Array& converged, bool json) {
  const std::int64_t failures = sum(!converged).item<std::int64_t>();
  if (failures > 0)
    warn(fmt::format("{} of the {} matrices failed; their results are NaN", failures, converged.size()));
  results.emplace("converged", converged);
  Json report = describe_data(matrices);
  report["failures"] = failures;
  deliver(
      saves, results, report,
      fmt::format("{}, {} on {}\n", format_shape(matrices.shape()), name_of(matrices.dtype()), matrices.device().id()),
      json);
}

}  // namespace

void run_eigh(const SpectralFlags& flags, bool json) {
  const std::vector<Save> saves =
      saves_or_values(flags.data, {"eigenvalues", "eigenvectors", "converged"}, "eigenvalues");
  const Array matrices = load_matrices(flags.data);
  const linalg::EighResult result = linalg::eigh(
      flags.upper && matrices.ndim() > 1 ? swapaxes(matrices, -1, -2) : matrices, jacobi_options(flags, saves));
  std::map<std::string, Array> results{{"eigenvalues", result.eigenvalues}};
  if (result.eigenvectors) results.emplace("eigenvectors", *result.eigenvectors);
  deliver_spectra(saves, results, matrices, result.converged, json);
}

void run_svd(const SpectralFlags& flags, bool json) {
  const std::vector<Save> saves = saves_or_values(flags.data, {"U", "S", "Vh", "converged"}, "S");
  const Array matrices = load_matrices(flags.data);
  const linalg::SvdResult result = linalg::svd(matrices, !flags.is_thin, jacobi_options(flags, saves));
  std::map<std::string, Array> results{{"S", result.s}};
  if (result.u && result.vh) results.insert({{"U", *result.u}, {"Vh", *result.vh}});
  deliver_spectra(saves, results, matrices, result.converged, json);
}

void run_pca(const SpectralFlags& flags, bool json) {
  const std::vector<Save> saves = parse_result_saves(flags.data, {"components", "scores", "mean", "singular_values",
                                                                  "explained_variance", "explained_variance_ratio"});
  const Array samples = load_matrices(flags.data);
  const linalg::PcaResult result = linalg::pca(samples, flags.components);
  const std::vector<double> variances = as_doubles(result.explained_variance),
                            ratios = as_doubles(result.explained_variance_ratio);
  std::vector<std::vector<std::string>> lines{{"component", "variance", "share", "together"}};
  double together = 0;
  for (std::size_t i = 0; i < ratios.size(); ++i) {
    together += ratios[i];
    lines.push_back({std::to_string(i + 1), fmt::format("{:.6g}", variances[i]), fmt::format("{:.4f}", ratios[i]),
                     fmt::format("{:.4f}", together)});
  }
  Json report = describe_data(samples);
  report.update({{"variances", variances}, {"shares", ratios}});
  std::map<std::string, Array> results{{"components", result.components},
                                       {"mean", result.mean},
                                       {"singular_values", result.singular_values},
                                       {"explained_variance", result.explained_variance},
                                       {"explained_variance_ratio", result.explained_variance_ratio}};
  if (is_saved(saves, "scores")) results.emplace("scores", result.transform(samples));
  deliver(saves, results, report, format_table(lines, 0), json);
}

}  // namespace kernsmith::cli
