#include "solvers/scattering/fit/variables.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "base/text.hpp"
#include "io/table/numbers.hpp"
#include "solvers/scattering/model_state.hpp"

namespace kernsmith::scattering {
namespace {

constexpr std::size_t max_free = 500;

bool is_indexed(std::string_view name) { return name.ends_with(']'); }

}  // namespace

Variables::Variables(std::span<const Model> models, const FitOptions& options) : given_(models.size()) {
  starts_.push_back(0);
  for (const Model& model : models)
    starts_.push_back(starts_.back() + slots_.emplace_back(&state_of(model).composition.slots)->size());
  owners_.resize(starts_.back());
  add_values(options.parameters);
  for (const std::string& name : options.separate) {
    if (std::ranges::count(options.free, name, &FreeParameter::name) == 0)
      fail<ArgumentError>("{} is to be separate for each data set, but is not free", printable(name));
  }
  // What is said of one data set goes before what is said of all.
  for (const bool indexed : {true, false}) {
    for (const auto& [name, text] : options.ties) {
      if (is_indexed(name) == indexed) add_tie(name, text);
    }
    for (const auto& [name, bounds] : options.free) {
      if (is_indexed(name) != indexed) continue;
      const bool is_separate = std::ranges::count(options.separate, name) > 0;
      const std::vector<Place> places = claim(name, !is_separate && !indexed && models.size() > 1);
      if (!is_separate) {
        add_free(name, bounds, places);
      } else {
        for (const Place& place : places) add_free(name_of(place), bounds, {place});
      }
    }
  }
  if (free_.empty() || free_.size() > max_free)
    fail<ArgumentError>("{} parameters are free; expected 1 to {}", free_.size(), max_free);
  std::ranges::stable_sort(free_, {}, [&](const Free& free) {
    return std::ranges::find(options.free, owners_[free.places[0]], &FreeParameter::name);
  });
  order_ties();
}

std::vector<Variables::Place> Variables::places_of(const std::string& name) const {
  if (const std::size_t bracket = name.find('['); is_indexed(name) && bracket != std::string::npos) {
    const auto data =
        io::parse_plain<std::size_t>(std::string_view(name).substr(bracket + 1, name.size() - bracket - 2));
    if (!data || *data >= slots_.size())
      fail<ArgumentError>("in {}, expected the number of a data set, from 0 to {}", printable(name), slots_.size() - 1);
    return {{*data, slots_[*data]->at(name.substr(0, bracket))}};
  }
  std::vector<Place> places;
  for (std::size_t data = 0; data < slots_.size(); ++data) {
    if (const std::optional<std::size_t> slot = slots_[data]->find(name)) places.push_back({data, *slot});
  }
  if (places.empty()) slots_[0]->at(name);
  return places;
}

std::string Variables::name_of(const Place& place) const {
  return slots_.size() > 1 ? fmt::format("{}[{}]", info(place).name, place.data) : info(place).name;
}

std::vector<Variables::Place> Variables::claim(const std::string& name, bool is_shared) {
  std::vector<Place> places = places_of(name);
  std::erase_if(places, [&](const Place& place) {
    std::string& owner = owners_[position(place)];
    if (owner == name) fail<ArgumentError>("{} is free twice, or both free and tied", name);
    if (!owner.empty()) return true;
    if (is_shared && singled_.contains(position(place))) {
      fail<ArgumentError>(
          "{0}[{1}] is given a value of its own, but {0} is free or tied for all data sets. Name those that "
          "it is free or tied in, as {0}[{2}], or make it separate",
          name, place.data, int{place.data == 0});
    }
    owner = name;
    return false;
  });
  if (places.empty()) fail<ArgumentError>("{} is already free or tied in every data set", name);
  return places;
}

void Variables::add_values(const Values& parameters) {
  for (const bool indexed : {false, true}) {
    for (const auto& [name, value] : parameters) {
      if (is_indexed(name) != indexed) continue;
      for (const Place& place : places_of(name)) {
        given_[place.data].insert_or_assign(info(place).name, value);
        if (indexed) singled_.insert(position(place));
      }
    }
  }
  for (std::size_t data = 0; data < slots_.size(); ++data) {
    const Set set = slots_[data]->resolve(given_[data]);
    fixed_.insert(fixed_.end(), set.begin(), set.end());
  }
}

void Variables::add_free(const std::string& name, const Bounds& bounds, const std::vector<Place>& places) {
  Free free{name, fixed_[position(places[0])], bounds, bounds};
  bool has_start = false;
  for (const Place& place : places) {
    const ParameterInfo& parameter = info(place);
    if (parameter.role == Role::Count)
      fail<ArgumentError>("{} takes only whole numbers or words, and cannot be free", name);
    if (slots_[place.data]->is_width(place.slot) && fixed_[position(place) - width_slot + count_slot] < 2)
      fail<ArgumentError>("{0} is free, but has no effect while {1}_n is below 2; 35 points are customary", name,
                          parameter.name);
    if (const std::optional<std::size_t> mode = slots_[place.data]->find(parameter.name + "_mode");
        mode && fixed_[starts_[place.data] + *mode] != 0) {
      fail<ArgumentError>("{} is free, but has no effect unless {}_mode is 0", name, parameter.name);
    }
    has_start |= given_[place.data].contains(parameter.name);
    free.is_linear = place.slot <= Composition::background_slot;
    free.is_angle = parameter.unit == "degrees" && parameter.lower < 0;
    if (!free.is_angle) {
      free.bounds = {std::max(free.bounds.lower, parameter.lower), std::min(free.bounds.upper, parameter.upper)};
    }
    free.places.push_back(position(place));
  }
  if (!(free.bounds.lower < free.bounds.upper)) {
    fail<ArgumentError>("the bounds of {}, {} to {}, leave no room within its limits, {} to {}", name, bounds.lower,
                        bounds.upper, info(places[0]).lower, info(places[0]).upper);
  }
  if (!(free.start >= free.bounds.lower && free.start <= free.bounds.upper)) {
    if (has_start)
      fail<ArgumentError>("{} starts at {}, outside its bounds of {} to {}", name, free.start, free.bounds.lower,
                          free.bounds.upper);
    const double middle = (free.bounds.lower + free.bounds.upper) / 2;
    free.start = std::isfinite(middle) ? middle : std::clamp(free.start, free.bounds.lower, free.bounds.upper);
  }
  const ParameterInfo& first = info(places[0]);
  const double otherwise = first.unit == "degrees" ? 10 : first.value != 0 ? std::abs(first.value) : 1;
  free.usual = free.start != 0 && !free.is_angle ? std::abs(free.start)
                                                 : std::min(otherwise, free.bounds.upper - free.bounds.lower);
  free_.push_back(std::move(free));
}

void Variables::add_tie(const std::string& name, const std::string& text) {
  for (const Place& place : claim(name, !is_indexed(name))) {
    const auto input = [&](const std::string& other) {
      const std::vector<Place> places = places_of(other);
      const auto own = std::ranges::find(places, place.data, &Place::data);
      if (own == places.end() && places.size() > 1)
        fail<ArgumentError>("several other data sets have {0}; write {0}[{1}], or the like", other, places[0].data);
      return position(own != places.end() ? *own : places[0]);
    };
    try {
      ties_.push_back({name_of(place), position(place), formula::ScalarFormula(text, input)});
    } catch (const ArgumentError& error) {
      fail<ArgumentError>("the tie of {}: {}", name, error.what());
    }
  }
}

void Variables::order_ties() {
  for (auto done = ties_.begin(); done != ties_.end(); ++done) {
    const auto is_open = [&](std::size_t place) {
      return std::ranges::find(done, ties_.end(), place, &Tie::place) != ties_.end();
    };
    const auto ready = std::find_if(
        done, ties_.end(), [&](const Tie& tie) { return std::ranges::none_of(tie.formula.inputs(), is_open); });
    if (ready == ties_.end()) fail<ArgumentError>("the tie of {} depends on itself, or on ties that do", done->name);
    std::rotate(done, ready, ready + 1);
  }
}

std::vector<double> Variables::expand(std::span<const double> free) const {
  std::vector<double> all = fixed_;
  for (std::size_t i = 0; i < free_.size(); ++i) {
    for (const std::size_t place : free_[i].places) all[place] = free[i];
  }
  for (const Tie& tie : ties_) all[tie.place] = tie.formula(all);
  return all;
}

Set Variables::set_of(std::span<const double> expanded, std::size_t data) const {
  const auto own = expanded.subspan(starts_[data], slots_[data]->size());
  return {own.begin(), own.end()};
}

Values Variables::values_of(std::span<const double> expanded, std::size_t data) const {
  Values values = given_[data];
  for (Place place{data, 0}; place.slot < slots_[data]->size(); ++place.slot) {
    if (!owners_[position(place)].empty()) values.insert_or_assign(info(place).name, expanded[position(place)]);
  }
  return values;
}

}  // namespace kernsmith::scattering
