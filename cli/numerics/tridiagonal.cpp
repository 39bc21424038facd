#include <kernsmith/solvers/linalg/tridiagonal.hpp>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "data.hpp"
#include "flags.hpp"

namespace kernsmith::cli {
namespace {

linalg::Tridiagonal read_diagonals(const TridiagonalFlags& flags) {
  const Array table = load(flags.diagonals, Device("cpu"), parse_load_options(flags.data.tables));
  if (table.ndim() == 0 || table.ndim() > 2 || table.shape().back() != 3 || table.size() == 0)
    fail<FileError>("'{}' has shape {}; expected three columns", flags.diagonals, format_shape(table.shape()));
  const std::vector<double> entries = as_doubles(table);
  std::array<std::vector<double>, 3> diagonals;
  for (std::size_t at = 0; at < entries.size(); ++at) diagonals.at(at % 3).push_back(entries[at]);
  if (!flags.periodic && (entries.front() != 0 || entries.back() != 0)) {
    fail<FileError>("'{}' starts with {} and ends with {}, which lie outside the matrix; expected zeros, or --periodic",
                    flags.diagonals, entries.front(), entries.back());
  }
  return linalg::Tridiagonal::from_diagonals(diagonals[0], diagonals[1], diagonals[2], true);
}

}  // namespace

void run_tridiagonal(const TridiagonalFlags& flags, bool json) {
  if (flags.coefficients.empty() && flags.diagonals.empty()) throw UsageError("give --coefficients or --diagonals");
  const std::vector<double> coefficients = flags.diagonals.empty() ? parse_numbers("--coefficients", flags.coefficients,
                                                                                   {3, 7}, "b1,c1,a,b,c,an,bn or a,b,c")
                                                                   : std::vector<double>();
  const Array rhs = load_data(flags.data);
  const std::vector<Save> saves{{"solution", flags.save, rhs}};
  check_saves(saves);
  if (flags.axis < -rhs.ndim() || flags.axis >= rhs.ndim())
    fail<UsageError>("--axis is {}, and '{}' has shape {}", flags.axis, flags.data.file, format_shape(rhs.shape()));
  const std::int64_t n = rhs.shape()[(flags.axis + rhs.ndim()) % rhs.ndim()];
  (coefficients.empty() ? read_diagonals(flags) : linalg::Tridiagonal(n, coefficients, flags.periodic))
      .solve_in_place(rhs, flags.axis);
  Json report = describe_data(rhs);
  report.update({{"order", n}, {"systems", rhs.size() / n}});
  deliver(saves, {{"solution", rhs}}, report,
          fmt::format("{} of order {}, {} on {}\n", format_count(rhs.size() / n, "system"), n, name_of(rhs.dtype()),
                      rhs.device().id()),
          json);
}

}  // namespace kernsmith::cli
