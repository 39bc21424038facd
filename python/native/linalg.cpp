#include <kernsmith/solvers/linalg.hpp>

#include "calls.hpp"

// The package kernsmith.linalg is the only user of these.
namespace kernsmith::python {

KERNSMITH_CHOICE(linalg::NmfMethod, "hals multiplicative");
KERNSMITH_CHOICE(linalg::NmfStart, "svd random");

namespace {

#define KS_TAKE(name) read_into(options.name, given, #name)

linalg::JacobiOptions jacobi_options_of(const nb::dict& given) {
  linalg::JacobiOptions options;
  KS_TAKE(vectors), KS_TAKE(max_sweeps), KS_TAKE(check);
  return options;
}

Anything factor_matrix(const Array& x, bool is_semi, const nb::dict& given) {
  linalg::NmfOptions options{
      .w = array_or_none(given["W"]), .h = array_or_none(given["H"]), .progress = progress_to(given["progress"])};
  KS_TAKE(method), KS_TAKE(start), KS_TAKE(max_steps), KS_TAKE(tolerance), KS_TAKE(seed);
  std::int64_t rank = 0;
  read_into(rank, given, "rank");
  const linalg::NmfResult result =
      without_lock([&] { return (is_semi ? linalg::semi_nmf : linalg::nmf)(x, rank, options); });
  return nb::make_tuple(wrap(result.w), wrap(result.h), result.residuals, result.converged);
}

#undef KS_TAKE

void bind_tridiagonal(nb::module_& module) {
  using linalg::Tridiagonal;
  nb::class_<Tridiagonal>(module, "Tridiagonal")
      .def("__init__",
           [](Tridiagonal* self, const Anything& order, const std::vector<double>& coefficients, bool periodic) {
             without_lock([&, n = read<std::int64_t>(order)] { new (self) Tridiagonal(n, coefficients, periodic); });
           })
      .def_static("from_diagonals",
                  released([](const Array& lower, const Array& diagonal, const Array& upper, bool periodic) {
                    return Tridiagonal::from_diagonals(lower.to_vector<double>(), diagonal.to_vector<double>(),
                                                       upper.to_vector<double>(), periodic);
                  }))
      .def("solve", released(&Tridiagonal::solve))
      .def("solve_in_place", released(&Tridiagonal::solve_in_place))
      .def_prop_ro("size", &Tridiagonal::size);
}

}  // namespace

void bind_linalg(nb::module_& module) {
  bind_tridiagonal(module);
  module.def("nmf", factor_matrix);
  module.def("nmf_plot",
             [](const Array& w, const Array& h, const std::vector<double>& residuals, const std::string& title) {
               return without_lock([&] { return linalg::NmfResult{w, h, residuals}.plot(title); });
             });
  module.def("eigh", [](const Array& matrices, const nb::dict& given) -> Anything {
    const auto result =
        without_lock([&, options = jacobi_options_of(given)] { return linalg::eigh(matrices, options); });
    return nb::make_tuple(wrap(result.eigenvalues), wrap_or_none(result.eigenvectors), wrap(result.converged));
  });
  module.def("svd", [](const Array& matrices, bool full_matrices, const nb::dict& given) -> Anything {
    const auto result =
        without_lock([&, options = jacobi_options_of(given)] { return linalg::svd(matrices, full_matrices, options); });
    return nb::make_tuple(wrap_or_none(result.u), wrap(result.s), wrap_or_none(result.vh), wrap(result.converged));
  });
  module.def("pca", [](const Array& samples, const nb::dict& given) -> Anything {
    std::optional<std::int64_t> components;
    read_into(components, given, "components");
    const auto result = without_lock([&] { return linalg::pca(samples, components); });
    return nb::make_tuple(wrap(result.components), wrap(result.explained_variance),
                          wrap(result.explained_variance_ratio), wrap(result.singular_values), wrap(result.mean));
  });
  module.def("pca_transform", released([](const Array& components, const Array& values, const Array& mean,
                                          const Array& rows, bool inverts) {
               const linalg::PcaResult result{components, values, values, values, mean};
               return inverts ? result.inverse_transform(rows) : result.transform(rows);
             }));
}

}  // namespace kernsmith::python
