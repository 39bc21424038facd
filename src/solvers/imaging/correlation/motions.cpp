#include "solvers/imaging/correlation/motions.hpp"

#include <algorithm>
#include <cmath>
#include <kernsmith/math.hpp>
#include <kernsmith/reductions.hpp>
#include <numbers>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/imaging/correlation/normal.hpp"
#include "solvers/imaging/kernels/records.h"
#include "solvers/imaging/pixels.hpp"

namespace kernsmith::imaging::detail {
namespace {

constexpr double degree = std::numbers::pi / 180, percent = 0.01;

struct NamedField {
  std::string_view name;
  std::array<double, 6> motion;
};

constexpr NamedField named_fields[] = {{"x", {1, 0, 0, 0, 0, 0}},
                                       {"y", {0, 0, 0, 1, 0, 0}},
                                       {"r", {0, 0, degree, 0, -degree, 0}},
                                       {"exx", {0, percent, 0, 0, 0, 0}},
                                       {"eyy", {0, 0, 0, 0, 0, percent}},
                                       {"exy", {0, 0, percent, 0, 0, 0}},
                                       {"eyx", {0, 0, 0, 0, percent, 0}},
                                       {"exy2", {0, 0, percent, 0, percent, 0}},
                                       {"z", {0, percent, 0, 0, 0, percent}}};

void check_basis(const Array& basis, const Shape& plane, const Device& device) {
  const Shape& shape = basis.shape();
  if (shape.size() != 4 || shape != Shape{shape[0], 2, plane[0], plane[1]} || shape[0] < 1 ||
      shape[0] > ks_most_basis) {
    fail<ArgumentError>("the basis has shape {}; expected (count, 2, {}, {}) with 1 to {} fields", format_shape(shape),
                        plane[0], plane[1], int{ks_most_basis});
  }
  if (is_complex(basis.dtype())) fail<ArgumentError>("the basis is {}; expected real numbers", name_of(basis.dtype()));
  check_device(basis, device, "the basis");
}

}  // namespace

Motions::Motions(const CorrelationOptions& options, const Shape& plane, const Device& device)
    : basis(empty({1}, DType::Float32, device)) {
  if (options.basis) check_basis(*options.basis, plane, device);
  const std::int64_t named = std::ssize(options.fields), given = options.basis ? options.basis->shape()[0] : 0;
  if (named + given == 0 || named > 6)
    fail<ArgumentError>("there are {} fields; expected 1 to 6, or a basis", options.fields.size());
  span.setZero(6 + given, named + given);
  for (const std::string& name : options.fields) {
    const NamedField* field = std::ranges::find(named_fields, name, &NamedField::name);
    if (field == std::end(named_fields))
      fail<ArgumentError>("the field '{:.40}' is not one of x, y, r, exx, eyy, exy, eyx, exy2 and z", printable(name));
    std::ranges::copy(field->motion, span.col(std::ssize(names)).begin());
    names.push_back("'" + name + "'");
  }
  if (options.basis) {
    const Array fields = options.basis->astype(DType::Float32), largest = max(abs(fields), {1, 2, 3}, true);
    for (const float size : largest.to_vector<float>()) {
      const std::int64_t k = std::ssize(names) - named;
      if (!(size > 0) || !std::isfinite(size))
        fail<ArgumentError>("field {} of the basis is {}", k, size == 0 ? "zero" : "not finite");
      span(6 + k, named + k) = size;
      names.push_back(fmt::format("{} of the basis", k));
    }
    basis = (fields / largest).evaluate();
  }
  if (const auto repeated = invert_normal(span.transpose() * span).dependent)
    fail<ArgumentError>("the field {} is a combination of those before it", names[*repeated]);
}

Eigen::VectorXd Motions::amounts_of(const Eigen::VectorXd& motion) const {
  return invert_normal(span.transpose() * span).inverse * (span.transpose() * motion);
}

}  // namespace kernsmith::imaging::detail
