#include "solvers/scattering/packing.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::scattering {
namespace {

using Vector = std::array<double, 3>;

constexpr double degree = std::numbers::pi / 180;
constexpr double max_mesh = 1 << 30;
constexpr std::size_t max_spread_sizes = 12;

Vector direction(double theta, double phi) {
  return {std::sin(theta * degree) * std::cos(phi * degree), std::sin(theta * degree) * std::sin(phi * degree),
          std::cos(theta * degree)};
}

}  // namespace

struct Packing::Draft {
  struct Range {
    std::size_t parameter;
    double low, high;
  };

  void start_table(int table, std::size_t count) {
    integers[table] = static_cast<int>(count);
    integers[table + 1] = static_cast<int>(numbers.size());
  }

  void add_table(int table, const Distribution& spread, bool is_rising) {
    std::vector<std::pair<double, double>> entries(spread.points.size());
    for (std::size_t i = 0; i < entries.size(); ++i) entries[i] = {spread.weights[i], spread.points[i]};
    std::ranges::sort(entries);
    heaviest *= entries.back().first;
    if (!is_rising) std::ranges::reverse(entries);
    start_table(table, entries.size());
    for (const auto& [weight, point] : entries) numbers.insert(numbers.end(), {point, weight});
  }

  std::vector<int> integers;
  std::vector<double> numbers;
  Extent extent;
  double heaviest = 1;
  std::vector<Range> ranges;
  std::vector<std::string> spread_names;
};

Packing::Packing(const Composition& composition, const Part& part, const Form& form)
    : composition_(composition), part_(part), model_(*part.model), form_(form), sizes_(mesh_sizes(model_)) {}

void Packing::add(const Set& set, int radius_mode, double cutoff, double largest_q) {
  Draft draft;
  draft.integers.resize(ks_size_tables + 2 * sizes_.size());
  draft.numbers.reserve(256);
  draft.numbers.resize(ks_values);
  for (const std::size_t slot : part_.slots) draft.numbers.push_back(set[slot]);
  if (form_.is_2d) add_spin_states(draft, set);
  add_sizes(draft, set);
  if (form_.is_2d && model_.angles > 0) add_orientation(draft, set);
  if (form_.averages) add_shape(draft, largest_q);

  const Extent& own = draft.extent;
  if (own.mesh_points > max_mesh || own.jitter_points > max_mesh) {
    fail<ArgumentError>("the distributions of {} make a mesh of {:g} points; expected at most 2^30",
                        join(draft.spread_names, ", "), std::max(own.mesh_points, own.jitter_points));
  }
  if (!(draft.heaviest > cutoff)) {
    fail<ArgumentError>("a cutoff of {} leaves no point of the mesh of {}, whose largest weight is {:.3g}", cutoff,
                        join(draft.spread_names, ", "), draft.heaviest);
  }
  if (numbers.size() + draft.numbers.size() > max_mesh) fail<ArgumentError>("the batch has too many distributions");
  draft.integers[ks_numbers_at] = static_cast<int>(numbers.size());
  draft.integers[ks_mesh_points] = static_cast<int>(own.mesh_points);
  draft.integers[ks_radius_mode] = radius_mode;
  integers.insert(integers.end(), draft.integers.begin(), draft.integers.end());
  numbers.insert(numbers.end(), draft.numbers.begin(), draft.numbers.end());
  for (const auto member : {&Extent::mesh_points, &Extent::lengths, &Extent::jitter_points, &Extent::spin_states,
                            &Extent::diameter, &Extent::width}) {
    extent.*member = std::max(extent.*member, own.*member);
  }
}

void Packing::add_sizes(Draft& draft, const Set& set) const {
  const auto spread_of = [&](std::size_t parameter) {
    const std::size_t slot = part_.slots[parameter];
    Distribution spread = distribution_of(composition_.slots, set, slot);
    if (is_spread(set, slot)) {
      draft.ranges.push_back({parameter, spread.points.front(), spread.points.back()});
      draft.spread_names.push_back(composition_.slots[slot].name);
    }
    return spread;
  };
  // The longest table is the inner one, since each new row costs some divisions.
  Distribution inner{{0}, {1}};
  int& inner_size = draft.integers[ks_inner_size] = -1;
  for (int i = 0; i < static_cast<int>(sizes_.size()); ++i) {
    if (!is_spread(set, part_.slots[sizes_[i]])) continue;
    Distribution spread = spread_of(sizes_[i]);
    draft.extent.mesh_points *= static_cast<double>(spread.points.size());
    int outer_size = i;
    if (inner_size < 0 || spread.points.size() > inner.points.size()) {
      std::swap(inner, spread);
      std::swap(inner_size, outer_size);
    }
    if (outer_size >= 0) draft.add_table(ks_size_tables + 2 * outer_size, spread, true);
  }
  draft.add_table(ks_inner_table, inner, true);
  if (model_.prism) {
    draft.add_table(ks_length_table, spread_of(*model_.prism), false);
    draft.extent.lengths = draft.integers[ks_length_table];
  }
  if (draft.ranges.size() > max_spread_sizes)
    fail<ArgumentError>("at most {} sizes can have a distribution: {}", max_spread_sizes,
                        join(draft.spread_names, ", "));
}

void Packing::add_shape(Draft& draft, double largest_q) const {
  const auto first = draft.numbers.begin() + ks_values;
  std::vector<double> corner(first, first + std::ssize(part_.slots));
  // The largest value at the corners of the mesh.
  const auto largest = [&](const formula::ScalarFormula& formula) {
    double result = 0;
    for (std::size_t bits = 0; bits < std::size_t{1} << draft.ranges.size(); ++bits) {
      for (std::size_t i = 0; i < draft.ranges.size(); ++i)
        corner[draft.ranges[i].parameter] = (bits >> i & 1) != 0 ? draft.ranges[i].high : draft.ranges[i].low;
      const double value = formula(corner);
      if (!(value >= 0))
        fail<ArgumentError>("the diameter or a width of {} comes out as {}", printable(model_.name), value);
      result = std::max(result, value);
    }
    return result;
  };
  Extent& own = draft.extent;
  own.width = own.diameter = largest(*model_.diameter);
  if (!(own.diameter * largest_q <= max_phase)) {
    std::vector<std::string> names;
    for (const std::size_t parameter : model_.diameter->inputs())
      names.push_back(composition_.slots[part_.slots[parameter]].name);
    fail<ArgumentError>("{} give a diameter of {:g} Ang, and q reaches {:g}; their product can be at most {:g}",
                        join(names, ", "), own.diameter, largest_q, max_phase);
  }
  // Seen along the pole, a narrow body needs few longitudes.
  draft.integers[ks_pole] = 2;
  for (int axis = 2; axis >= (model_.prism ? 2 : 0); --axis) {
    const double width = model_.widths[axis] ? largest(*model_.widths[axis]) : own.diameter;
    if (width < own.width) own.width = width, draft.integers[ks_pole] = axis;
  }
  draft.numbers[ks_diameter] = own.diameter;
  draft.numbers[ks_width] = own.width;
}

void Packing::add_orientation(Draft& draft, const Set& set) const {
  Vector mean{};
  for (int angle = 0; angle < 3; ++angle) {
    Distribution spread{{0}, {1}};
    if (angle < model_.angles) {
      const std::size_t slot = part_.slots[model_.find(angle == 0 ? "theta" : angle == 1 ? "phi" : "psi")];
      mean[angle] = set[slot];
      spread = distribution_of(composition_.slots, set, slot);
      if (is_spread(set, slot)) draft.spread_names.push_back(composition_.slots[slot].name);
    }
    draft.start_table(ks_jitter_tables + 2 * angle, spread.points.size());
    double heaviest = 0;
    for (std::size_t i = 0; i < spread.points.size(); ++i) {
      const double cosine = std::cos(spread.points[i] * degree);
      const double weight = spread.weights[i] * (angle == 0 ? std::abs(cosine) : 1);
      draft.numbers.insert(draft.numbers.end(), {cosine, std::sin(spread.points[i] * degree), weight});
      heaviest = std::max(heaviest, weight);
    }
    draft.heaviest *= heaviest;
    draft.extent.jitter_points *= static_cast<double>(spread.points.size());
  }
  // The columns of Rz(phi) Ry(theta) Rz(psi).
  const Vector south = direction(mean[0] + 90, mean[1]), east = direction(90, mean[1] + 90);
  const Vector axis = direction(mean[0], mean[1]);
  const double cosine = std::cos(mean[2] * degree), sine = std::sin(mean[2] * degree);
  for (int i = 0; i < 2; ++i) {
    draft.numbers[ks_view + i] = cosine * south[i] + sine * east[i];
    draft.numbers[ks_view + 2 + i] = cosine * east[i] - sine * south[i];
    draft.numbers[ks_view + 4 + i] = axis[i];
  }
}

void Packing::add_spin_states(Draft& draft, const Set& set) const {
  bool has_slds = false;
  for (const std::size_t slot : part_.slots) {
    if (composition_.slots[slot].role != Role::Sld) continue;
    has_slds = true;
    for (const double part : direction(set[slot + moment_theta_slot], set[slot + moment_phi_slot]))
      draft.numbers.push_back(set[slot + moment_slot] * part);
  }
  draft.start_table(ks_spin_table, 0);
  const auto add_state = [&](double weight, double nuclear, const Vector& axis) {
    if (weight <= 1e-8) return;
    draft.numbers.insert(draft.numbers.end(), {weight, nuclear, axis[0], axis[1], axis[2]});
    draft.extent.spin_states = ++draft.integers[ks_spin_table];
  };
  if (!has_slds || !composition_.is_magnetic(set)) return add_state(1, 1, {});
  const double* spin = &set[*composition_.spin_slot];
  const double before = std::clamp(spin[0], 0.0, 1.0), after = std::clamp(spin[1], 0.0, 1.0);
  const double norm = std::max(after, 1 - after), flipped = ((1 - before) * after + before * (1 - after)) / norm;
  add_state((1 - before) * (1 - after) / norm, 1, direction(spin[2] + 180, spin[3]));
  add_state(before * after / norm, 1, direction(spin[2], spin[3]));
  add_state(flipped, 0, direction(90, spin[3] + 90));
  add_state(flipped, 0, direction(spin[2] - 90, spin[3]));
}

}  // namespace kernsmith::scattering
