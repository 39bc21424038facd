#include "solvers/scattering/intensity.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::scattering {
namespace {

struct Job {
  const Composition& composition;
  Evaluator& evaluator;
  Batch& batch;
  const Grid& grid;
  const IntensityOptions& options;

  std::span<double> row(std::vector<double>& all, std::size_t set) const {
    return std::span(all).subspan(set * grid.size(), grid.size());
  }

  void refuse(std::size_t set, std::string problem) const {
    if (batch.problems[set].empty()) batch.problems[set] = std::move(problem);
  }
};

// Replaces <F^2> by its product with S, which takes the radius and the volume fraction that the shape's mesh gives.
void apply_structure(const Job& job, const Factor& factor, Means& shape, std::span<const int> modes) {
  const Part& part = *factor.structure;
  const std::size_t radius = part.slots[0], fraction = part.slots[1];
  const double densest = part.model->parameters[1].upper;
  Batch own = job.batch;
  for (std::size_t i = 0; i < own.sets.size(); ++i) {
    const auto& totals = shape.totals[i];
    Set& set = own.sets[i];
    if (modes[i] > 0) set[radius] = totals[ks_total_radius];
    if (totals[ks_total_wall] > 0) set[fraction] *= totals[ks_total_volume] / totals[ks_total_wall];
    if (own.problems[i].empty() && set[fraction] > densest) {
      own.problems[i] = fmt::format(
          "at {} = {}, the particles and what they enclose fill {:.4g} of the volume; {} "
          "takes at most {}",
          job.composition.slots[fraction].name, job.batch.sets[i][fraction], set[fraction], printable(part.model->name),
          densest);
    }
  }
  Means structure = job.evaluator.evaluate(part, own, {}, false, job.grid, job.options);
  job.batch.problems = std::move(own.problems);
  for (std::size_t i = 0; i < own.sets.size(); ++i) {
    const Set& set = job.batch.sets[i];
    const double leading = factor.shares_volfraction ? 1 : set[fraction];
    const bool is_beta = factor.beta_slot && set[*factor.beta_slot] == 1;
    for (std::size_t k = i * job.grid.size(); k < (i + 1) * job.grid.size(); ++k) {
      const double s = structure.f2[k];
      shape.f2[k] = leading * (is_beta ? shape.f2[k] + shape.f1[k] * shape.f1[k] * (s - 1) : shape.f2[k] * s);
    }
  }
}

std::vector<double> factor_intensity(const Job& job, const Factor& factor) {
  const Slots& slots = job.composition.slots;
  const std::vector<Set>& sets = job.batch.sets;
  std::vector<int> modes(sets.size());
  bool has_beta = false;
  for (std::size_t i = 0; i < sets.size(); ++i) {
    if (!job.batch.problems[i].empty()) continue;
    if (factor.radius_mode_slot) modes[i] = static_cast<int>(sets[i][*factor.radius_mode_slot]);
    if (!factor.beta_slot || sets[i][*factor.beta_slot] == 0) continue;
    has_beta = true;
    if (job.grid.is_2d())
      job.refuse(i, slots[*factor.beta_slot].name + " is 1, but the beta approximation is only for 1-D");
  }
  Means shape = job.evaluator.evaluate(factor.shape, job.batch, modes, has_beta, job.grid, job.options);
  if (factor.structure) apply_structure(job, factor, shape, modes);
  const bool has_slds =
      std::ranges::any_of(factor.shape.slots, [&](auto slot) { return slots[slot].role == Role::Sld; });
  for (std::size_t i = 0; i < sets.size(); ++i) {
    // Where there is no volume, F^2 is zero too, and so is the limit of their ratio.
    const double volume = shape.totals[i][ks_total_wall], inverse = volume != 0 ? 1 / volume : 1;
    const std::span<double> row = job.row(shape.f2, i);
    for (double& value : row) value *= inverse;
    if (!job.grid.is_2d() || !has_slds || !job.composition.is_magnetic(sets[i])) continue;
    // Without a direction of q, a moment has no part across it.
    for (std::size_t k = 0; k < row.size(); ++k) row[k] = job.grid.magnitude(k) > 1e-8 ? row[k] : 0;
  }
  return std::move(shape.f2);
}

void check_finite(const Job& job, std::size_t set, std::span<const double> row) {
  const Slots& slots = job.composition.slots;
  for (std::size_t k = 0; k < row.size(); ++k) {
    if (std::isfinite(row[k]) || (std::isinf(row[k]) && job.grid.magnitude(k) == 0)) continue;
    std::vector<std::string> changed;
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
      const double value = job.batch.sets[set][slot];
      if (value != slots[slot].value) changed.push_back(fmt::format("{} = {:g}", slots[slot].name, value));
    }
    return job.refuse(set, fmt::format("the intensity at q = {:g} is {} with {}{}", job.grid.magnitude(k),
                                       std::isnan(row[k]) ? "not a number" : "infinite",
                                       changed.empty() ? "the default parameters" : join(changed, ", "),
                                       job.options.dtype == DType::Float32 ? "; float64 has more range" : ""));
  }
}

}  // namespace

std::vector<double> unsmeared_intensity(const Composition& composition, Evaluator& evaluator, Batch& batch,
                                        const Grid& grid, const IntensityOptions& options) {
  const Job job{composition, evaluator, batch, grid, options};
  std::vector<double> sum;
  for (const Term& term : composition.terms) {
    std::vector<double> product = factor_intensity(job, term.factors.front());
    for (const Factor& factor : std::span(term.factors).subspan(1))
      std::ranges::transform(product, factor_intensity(job, factor), product.begin(), std::multiplies());
    for (std::size_t i = 0; i < batch.sets.size(); ++i) {
      const Set& set = batch.sets[i];
      const double scale = set[Composition::scale_slot] * (term.scale_slot ? set[*term.scale_slot] : 1);
      for (double& value : job.row(product, i)) value = scale != 0 ? scale * value : 0;
    }
    if (!sum.empty()) std::ranges::transform(product, sum, product.begin(), std::plus());
    sum = std::move(product);
  }
  for (std::size_t i = 0; i < batch.sets.size(); ++i) check_finite(job, i, job.row(sum, i));
  return sum;
}

}  // namespace kernsmith::scattering
