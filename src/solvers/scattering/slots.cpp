#include "solvers/scattering/slots.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::scattering {
namespace {

using Role = ParameterInfo::Role;

constexpr std::string_view spread_names[] = {"gaussian", "boltzmann", "uniform", "rectangle", "lognormal", "schulz"};
constexpr double max_points = 100000;

bool has_spread(const ParameterInfo& parameter) {
  return parameter.role == Role::Size || parameter.role == Role::Angle;
}

double number_of(const std::string& name, const Value& value, bool is_type) {
  const auto* text = value.get_if<std::string>();
  if (is_type) {
    const auto* found = std::ranges::find(spread_names, text != nullptr ? *text : "");
    if (found != std::end(spread_names)) return static_cast<double>(found - spread_names);
    fail<ArgumentError>("{} is {}; expected one of {}", name,
                        text != nullptr ? fmt::format("'{:.40}'", printable(*text)) : "no word",
                        join(spread_names, ", "));
  }
  if (const auto* real = value.get_if<double>()) return *real;
  if (const auto* whole = value.get_if<std::int64_t>()) return static_cast<double>(*whole);
  if (const auto* truth = value.get_if<bool>()) return *truth;
  fail<ArgumentError>("{} must be a number{}", name,
                      text != nullptr ? fmt::format(", and is '{:.40}'", printable(*text)) : "");
}

}  // namespace

void Slots::append(ParameterInfo slot) {
  if (!positions_.emplace(slot.name, all_.size()).second)
    fail<ArgumentError>("the model has two parameters called '{}'", slot.name);
  defaults_.push_back(slot.value);
  all_.push_back(std::move(slot));
}

std::size_t Slots::add(const ParameterInfo& parameter) {
  const std::size_t slot = all_.size();
  const std::string& name = parameter.name;
  append(parameter);
  if (has_spread(parameter)) {
    append({name + "_pd", parameter.role == Role::Angle ? "degrees" : "", 0, 0, INFINITY});
    append({name + "_pd_n", "", 0, 0, max_points, Role::Count});
    append({name + "_pd_nsigma", "", 3, 0, INFINITY});
    append({name + "_pd_type", "", 0, 0, std::size(spread_names) - 1, Role::Count});
  } else if (parameter.role == Role::Sld) {
    append({name + "_M0", "1e-6/Ang^2", 0, -INFINITY, INFINITY, Role::Magnetic, "Magnetic part of " + name});
    append({name + "_mtheta", "degrees", 0, -180, 180, Role::Magnetic, "Its angle to the beam"});
    append({name + "_mphi", "degrees", 0, -360, 360, Role::Magnetic, "Its angle about the beam"});
  }
  return slot;
}

bool Slots::follows_spread(std::size_t slot, std::size_t distance) const {
  return slot >= distance && has_spread(all_[slot - distance]);
}

bool Slots::is_width(std::size_t slot) const { return follows_spread(slot, width_slot); }

std::optional<std::size_t> Slots::find(const std::string& name) const {
  const auto found = positions_.find(name);
  return found != positions_.end() ? std::optional(found->second) : std::nullopt;
}

std::size_t Slots::at(const std::string& name) const {
  if (const std::optional<std::size_t> slot = find(name)) return *slot;
  if (const std::string stem = name.substr(0, name.rfind("_pd")); find(stem) && !has_spread(all_[*find(stem)]))
    fail<ArgumentError>("there is no parameter '{:.60}': {} cannot have a distribution", printable(name), stem);
  std::vector<std::string> names;
  for (const ParameterInfo& each : listed()) {
    if (each.role != Role::Magnetic) names.push_back(each.name);
  }
  fail<ArgumentError>("there is no parameter '{:.60}'; the model has {}", printable(name), join(names, ", "));
}

Set Slots::resolve(const Values& values) const {
  Set set = defaults_;
  for (const auto& [name, value] : values) {
    const std::size_t slot = at(name);
    set[slot] = number_of(name, value, follows_spread(slot, type_slot));
    if (is_width(slot) && set[slot] > 0 && !values.contains(all_[slot - width_slot + count_slot].name))
      warn(fmt::format("{0} has no effect, since {0}_n is 0; 35 points are customary", name));
    if (name.ends_with("radius_effective") && set[slot] != defaults_[slot] && find(name + "_mode") &&
        !values.contains(name + "_mode"))
      warn(fmt::format("{0} has no effect unless {0}_mode is 0", name));
  }
  return set;
}

std::string Slots::problem_of(const Set& set) const {
  for (std::size_t i = 0; i < set.size(); ++i) {
    const ParameterInfo& slot = all_[i];
    const double value = set[i];
    if (!std::isfinite(value)) return fmt::format("{} is {}; expected a finite number", slot.name, value);
    // Angles go round, and the fractions of spins are clipped.
    if (slot.role == Role::Angle || slot.role == Role::Magnetic) continue;
    if (value < slot.lower) return fmt::format("{} is {}; expected at least {}", slot.name, value, slot.lower);
    if (value > slot.upper) return fmt::format("{} is {}; expected at most {}", slot.name, value, slot.upper);
    if (slot.role == Role::Count && value != std::floor(value))
      return fmt::format("{} is {}; expected a whole number", slot.name, value);
  }
  return {};
}

std::vector<ParameterInfo> Slots::listed() const {
  std::vector<ParameterInfo> list;
  for (std::size_t i = 0; i < all_.size(); i += has_spread(all_[i]) ? type_slot + 1 : 1) list.push_back(all_[i]);
  std::ranges::stable_partition(list, [](const ParameterInfo& each) { return each.role != Role::Magnetic; });
  return list;
}

}  // namespace kernsmith::scattering
