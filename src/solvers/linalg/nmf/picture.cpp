#include <kernsmith/solvers/linalg/nmf.hpp>
#include <numeric>

#include "io/plot.hpp"

namespace kernsmith::linalg {

std::string NmfResult::plot(const std::string& title) const {
  io::PlotSeries line{.x = std::vector<double>(residuals.size()), .y = residuals};
  std::iota(line.x.begin(), line.x.end(), 0);
  const bool is_logarithmic = !residuals.empty() && residuals.back() > 0 && residuals.back() < residuals.front() / 10;
  return io::draw_svg(title, {{{"step"}, {"relative residual", is_logarithmic}, {line}}}, 1);
}

}  // namespace kernsmith::linalg
