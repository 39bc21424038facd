#include <kernsmith/solvers/linalg/nmf.hpp>

#include "base/files.hpp"
#include "base/text.hpp"
#include "data.hpp"
#include "flags.hpp"
#include "progress_bar.hpp"

namespace kernsmith::cli {
namespace {

// A table of one row or column has lost an axis.
std::optional<Array> load_factor(const std::string& path, const NmfFlags& flags, const Shape& shape) {
  if (path.empty()) return {};
  const Array factor = load(path, Device("cpu"), parse_load_options(flags.data.tables));
  return factor.ndim() == 1 && flags.rank == 1 ? factor.reshape(shape) : factor;
}

}  // namespace

void run_nmf(const NmfFlags& flags, bool is_semi, bool json) {
  const std::vector<Save> saves = parse_result_saves(flags.data, {"W", "H", "residuals"});
  check_output("--plot", flags.plot, {".svg"}, {flags.data.file});
  const Array x = load_data(flags.data);
  ProgressBar bar;
  const StopRequest stop;
  const linalg::NmfOptions options{flags.method == "hals" ? linalg::NmfMethod::Hals : linalg::NmfMethod::Multiplicative,
                                   flags.start == "svd" ? linalg::NmfStart::Svd : linalg::NmfStart::Random,
                                   load_factor(flags.w, flags, {-1, 1}),
                                   load_factor(flags.h, flags, {1, -1}),
                                   flags.max_steps,
                                   flags.tolerance,
                                   flags.seed,
                                   bar.counter("steps")};
  const linalg::NmfResult result = (is_semi ? linalg::semi_nmf : linalg::nmf)(x, flags.rank, options);
  bar.erase();
  if (!flags.plot.empty()) write_file(flags.plot, result.plot(fmt::format("{}, rank {}", flags.data.file, flags.rank)));
  Json report = describe_data(x);
  report.update({{"rank", flags.rank},
                 {"steps", result.steps()},
                 {"converged", result.converged},
                 {"residual", result.residuals.back()}});
  deliver(saves, {{"W", result.w}, {"H", result.h}, {"residuals", asarray(result.residuals, Device("cpu"))}}, report,
          fmt::format("{} x {} at rank {}, {} on {}\nrelative residual {:.6g} after {}{}\n", x.shape()[0], x.shape()[1],
                      flags.rank, name_of(x.dtype()), x.device().id(), result.residuals.back(),
                      format_count(result.steps(), "step"),
                      result.converged || flags.tolerance == 0 ? "" : ", short of the tolerance"),
          json);
}

}  // namespace kernsmith::cli
