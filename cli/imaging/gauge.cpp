#include "gauge.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "rows.hpp"
#include "words.hpp"

namespace kernsmith::cli {
namespace {

// The mean motion of the points that converged, carried to the image's center by their mean gradients.
imaging::Motion mean_motion(const imaging::Fields& fields, const Shape& plane, std::int64_t& converged) {
  const std::vector<std::uint8_t> status = fields.status.to_vector<std::uint8_t>();
  converged = std::ranges::count(status, 0);
  const auto mean = [&](const Array& field) {
    const std::vector<float> values = field.to_vector<float>();
    double sum = 0;
    for (std::size_t i = 0; i < values.size(); ++i) sum += status[i] == 0 ? values[i] : 0;
    return sum / double(converged);
  };
  imaging::Motion it{converged > 0 ? imaging::Status::Converged : imaging::Status::NotConverged,
                     mean(fields.u),
                     mean(fields.v),
                     mean(fields.du_dx),
                     mean(fields.du_dy),
                     mean(fields.dv_dx),
                     mean(fields.dv_dy),
                     {},
                     mean(fields.correlation)};
  const double dx = double(plane[1] - 1) / 2 - mean(fields.x), dy = double(plane[0] - 1) / 2 - mean(fields.y);
  it.u += it.du_dx * dx + it.du_dy * dy, it.v += it.dv_dx * dx + it.dv_dy * dy;
  it.coverage = double(converged) /
                double(std::ssize(status) - std::ranges::count(status, std::uint8_t(imaging::Status::Masked)));
  return it;
}

}  // namespace

Gauge::Gauge(const Array& reference, const FrameFlags& flags) : plane_(reference.shape()) {
  const imaging::MatchOptions match = parse_match_options(flags, reference.device());
  if (flags.subset) {
    if (flags.strain != "small" && flags.strain != "green")
      fail<UsageError>("--strain is '{}'; expected small or green", printable(flags.strain));
    subsets_.emplace(reference,
                     imaging::SubsetOptions{match, *flags.subset, flags.step, flags.window,
                                            flags.strain == "green" ? imaging::Strain::Green : imaging::Strain::Small});
    return;
  }
  imaging::CorrelationOptions options{match};
  for (const std::string_view name : split(flags.fields, ", ")) names_.emplace_back(name);
  if (!names_.empty() || !flags.basis.empty()) options.fields = names_;
  if (!flags.basis.empty())
    options.basis = load(flags.basis, Device("cpu")).astype(DType::Float32).copy(reference.device());
  global_.emplace(reference, options);
  for (std::int64_t k = 0; options.basis && k < options.basis->shape()[0]; ++k)
    names_.push_back(fmt::format("basis_{}", k));
}

void Gauge::add_figures(Json& row, std::string_view status, const imaging::Motion& motion,
                        std::int64_t converged) const {
  row.update({{"status", status},
              {"converged", motion.converged()},
              {"u", rounded(motion.u)},
              {"v", rounded(motion.v)},
              {"du_dx", rounded(motion.du_dx)},
              {"du_dy", rounded(motion.du_dy)},
              {"dv_dx", rounded(motion.dv_dx)},
              {"dv_dy", rounded(motion.dv_dy)},
              {"correlation", rounded(motion.correlation)},
              {"coverage", rounded(motion.coverage)}});
  row[subsets_ ? "points" : "iterations"] = subsets_ ? converged : motion.iterations;
  for (std::size_t k = 0; k < names_.size(); ++k) row[names_[k]] = rounded(motion.parameters[k]);
}

bool Gauge::measure(const Array& frame, Json& row) {
  imaging::Motion motion;
  if (subsets_) {
    last_ = subsets_->correlate(frame);
    std::shift_right(counts_.begin(), counts_.end(), 1);
    motion = mean_motion(*last_, plane_, counts_[0]);
    // The mean of a few points that are left would not be that of the specimen.
    if (4 * counts_[0] < std::ranges::max(counts_))
      motion = {imaging::Status::NotConverged, NAN, NAN, NAN, NAN, NAN, NAN, {}, motion.correlation, motion.coverage};
  } else {
    motion = global_->correlate(frame);
  }
  add_figures(row, name_of(motion.status), motion, counts_[0]);
  return motion.converged();
}

void Gauge::mark_unusable(Json& row) const {
  add_figures(
      row, "unreadable",
      {imaging::Status::NotConverged, NAN, NAN, NAN, NAN, NAN, NAN, std::vector<double>(names_.size(), NAN), NAN, NAN},
      0);
}

NamedFields Gauge::fields() const {
  if (global_) {
    const auto [u, v] = global_->displacement();
    return {{"u", u}, {"v", v}};
  }
  const imaging::Fields& it = *last_;
  return {{"x", it.x},          {"y", it.y},         {"u", it.u},         {"v", it.v},
          {"du_dx", it.du_dx},  {"du_dy", it.du_dy}, {"dv_dx", it.dv_dx}, {"dv_dy", it.dv_dy},
          {"exx", it.exx},      {"eyy", it.eyy},     {"exy", it.exy},     {"correlation", it.correlation},
          {"status", it.status}};
}

bool Gauge::rebase() const {
  if (10 * counts_[0] < 9 * std::ranges::max(counts_)) return false;
  subsets_ ? subsets_->rebase() : global_->rebase();
  return true;
}

}  // namespace kernsmith::cli
