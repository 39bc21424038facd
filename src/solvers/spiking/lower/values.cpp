#include "solvers/spiking/lower/values.hpp"

#include <algorithm>
#include <numeric>

namespace kernsmith::spiking {

static constexpr std::int64_t most_folded_elements = 1 << 17;

std::optional<int> stride_of(const Signal& signal) {
  if (signal.size() <= 1) return 1;
  if (signal.columns == 1) return static_cast<int>(signal.row_stride);
  if (signal.rows > 1 && signal.row_stride != signal.columns * signal.column_stride) return {};
  return static_cast<int>(signal.column_stride);
}

Values::Values(Draft& draft) : draft_(draft), forms_(draft.model.storages().size()) {
  Homes& homes = draft.step.homes;
  for (const Storage& storage : draft.model.storages()) {
    const std::int64_t index = std::ssize(modes_);
    const Usage& usage = draft.step.usages[index];
    homes.addresses.push_back(storage.is_constant ? ks_zero : draft.tables.reserve(storage.size));
    if (!storage.is_constant && storage.size > 0) variables_.emplace_back(homes.addresses.back(), index);
    if (!draft.target.optimizes || storage.size > most_folded_elements) {
      modes_.push_back(Mode::Plain);
    } else if (usage.is_all_set && usage.has_linear_writers && !usage.is_updated) {
      modes_.push_back(Mode::Folded);
    } else {
      modes_.push_back(usage.incrementers.size() > 2 ? Mode::Gathered : Mode::Plain);
    }
  }
  homes.end = draft.tables.size();
}

std::int64_t Values::storage_at(Address address) const {
  if (address <= ks_one || address >= draft_.step.homes.end) return -1;
  return std::prev(std::ranges::upper_bound(variables_, std::pair{address, INT64_MAX}))->second;
}

Signal Values::whole(std::int64_t storage) const {
  const std::int64_t size = draft_.model.storages()[storage].size;
  return {storage, 0, 1, size, size, 1};
}

Address Values::literal(std::int64_t storage) {
  const auto [entry, is_new] = literals_.try_emplace(storage);
  if (is_new) entry->second = draft_.tables.put(*draft_.model.storages()[storage].values);
  return entry->second;
}

Place Values::home(const Signal& signal) const {
  return {draft_.step.homes.addresses[signal.storage] + static_cast<int>(signal.offset),
          static_cast<int>(signal.row_stride), static_cast<int>(signal.column_stride)};
}

bool Values::has_forms(const Signal& signal) {
  if (modes_[signal.storage] == Mode::Gathered) settle(signal);
  return is_folded(signal.storage) && !forms_[signal.storage].empty();
}

std::size_t Values::width(const Signal& signal) {
  std::size_t widest = 0;
  for (std::int64_t i = 0; i < signal.size(); ++i) {
    Form& form = forms_[signal.storage][signal.position(i)];
    simplify(form);
    widest = std::max(widest, form.size());
  }
  return widest;
}

void Values::settle(const Signal& signal, Stage stage) {
  Forms& known = forms_[signal.storage];
  if (known.empty()) return;
  const Address base = draft_.step.homes.addresses[signal.storage];
  const bool folds = is_folded(signal.storage);
  std::vector<Address> targets(signal.size());
  for (std::int64_t i = 0; i < signal.size(); ++i) targets[i] = base + static_cast<int>(signal.position(i));
  std::ranges::sort(targets);
  Forms forms;
  std::size_t kept = 0;
  for (const Address target : targets) {
    Form settled = folds ? Form{{target, 1}} : Form{};
    simplify(known[target - base]);
    if (known[target - base] == settled) continue;
    forms.push_back(std::exchange(known[target - base], std::move(settled)));
    targets[kept++] = target;
  }
  draft_.scatter(stage, signal.storage, std::span(targets).first(kept), std::move(forms), !folds);
}

Forms Values::forms(const Signal& signal, double repeats) {
  Forms forms(signal.size());
  if (is_constant(signal)) {
    for (std::int64_t i = 0; i < signal.size(); ++i) {
      if (const double value = constants(signal)[signal.position(i)]; value != 0) forms[i] = {{ks_one, value}};
    }
  } else if (has_forms(signal)) {
    const double readings = draft_.step.usages[signal.storage].elements_read / double(forms_[signal.storage].size());
    const double terms = double(width(signal)), uses = repeats * std::max(1.0, readings);
    if (terms > 1 && terms * uses > (uses > 1 ? 16 : 32)) settle(signal);
    for (std::int64_t i = 0; i < signal.size(); ++i) forms[i] = forms_[signal.storage][signal.position(i)];
  } else {
    const Address base = draft_.step.homes.addresses[signal.storage];
    for (std::int64_t i = 0; i < signal.size(); ++i) forms[i] = {{base + static_cast<int>(signal.position(i)), 1}};
  }
  return forms;
}

Input Values::wide_input(const Signal& signal) {
  const std::optional<int> stride = stride_of(signal);
  if (has_forms(signal) || !stride) return Input::of(forms(signal));
  return {signal.size(), {matrix(signal).at, *stride}};
}

Input Values::input(const Signal& signal) {
  if (has_forms(signal) && width(signal) > narrow_width) settle(signal);
  return wide_input(signal);
}

Place Values::matrix(const Signal& signal) {
  Place place = home(signal);
  if (is_constant(signal)) place.at = literal(signal.storage) + static_cast<int>(signal.offset);
  if (!has_forms(signal)) return place;
  if (width(signal) == 1) {
    if (const std::optional<Strided> alias = alias_of(forms(signal)))
      return {alias->at, signal.rows > 1 ? alias->stride * static_cast<int>(signal.columns) : 0, alias->stride};
  }
  settle(signal);
  return place;
}

Strided Values::vector(const Signal& signal) {
  if (!stride_of(signal)) return draft_.evaluate(signal.storage, wide_input(signal));
  const Place place = matrix(signal);
  return {place.at, signal.size() <= 1 ? 1 : signal.columns == 1 ? place.row_stride : place.column_stride};
}

Address Values::contiguous(const Signal& signal) {
  const Strided memory = vector(signal);
  return memory.stride == 1 ? memory.at : draft_.evaluate(signal.storage, {signal.size(), memory}).at;
}

void Values::write(const Signal& target, Input input, Access access) {
  const bool increments = access == Access::Increment;
  const std::optional<int> stride = stride_of(target);
  if (stride && !defers(target, increments)) {
    std::ranges::for_each(input.forms, simplify);
    const Stage stage = access == Access::Update ? Stage::Updates : Stage::Main;
    draft_.add_sums(stage, {target.storage, {home(target).at, *stride}, increments}, input);
    return;
  }
  std::vector<std::int64_t> elements(target.size());
  std::iota(elements.begin(), elements.end(), 0);
  write(target, elements, input.forms.empty() ? forms_of(input.memory, input.count) : std::move(input.forms), access);
}

void Values::write(const Signal& target, std::span<const std::int64_t> elements, Forms forms, Access access) {
  const bool increments = access == Access::Increment;
  const auto combine = [&](Form& old, Form& form) {
    if (increments && !old.empty()) {
      old.insert(old.end(), form.begin(), form.end());
    } else {
      old = std::move(form);
    }
  };
  if (defers(target, increments)) {
    Forms& known = forms_[target.storage];
    known.resize(draft_.model.storages()[target.storage].size);
    for (std::size_t i = 0; i < elements.size(); ++i) combine(known[target.position(elements[i])], forms[i]);
    return;
  }

  std::vector<std::pair<Address, std::size_t>> order(elements.size());
  const Address base = draft_.step.homes.addresses[target.storage];
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = {base + static_cast<int>(target.position(elements[i])), i};
  std::ranges::sort(order);
  std::vector<Address> targets;
  Forms joined;
  for (const auto& [address, i] : order) {
    if (targets.empty() || targets.back() != address) targets.push_back(address), joined.emplace_back();
    combine(joined.back(), forms[i]);
  }
  std::ranges::for_each(joined, simplify);
  const Stage stage = access == Access::Update ? Stage::Updates : Stage::Main;
  draft_.scatter(stage, target.storage, targets, std::move(joined), increments);
}

void Values::unfold(std::int64_t storage) {
  modes_[storage] = Mode::Plain;
  forms_[storage] = {};
}

bool Values::reads(const Input& input, bool Usage::* flag) const {
  const auto is_flagged = [&](Address address) {
    const std::int64_t storage = storage_at(address);
    return storage >= 0 && draft_.step.usages[storage].*flag;
  };
  // An alias may lead through several storages.
  for (std::int64_t i = 0; i < input.count; ++i) {
    if (input.forms.empty() ? is_flagged(input.memory[i])
                            : std::ranges::any_of(input.forms[i], is_flagged, &Term::source))
      return true;
  }
  return false;
}

Address Values::shadow(const Signal& output) {
  if (!draft_.target.optimizes || !draft_.step.usages[output.storage].is_filtered) return ks_zero;
  return shadows_[output.storage] = draft_.tables.reserve(output.size());
}

void Values::finish() {
  for (std::int64_t storage = 0; storage < std::ssize(forms_); ++storage) {
    if (!has_forms(whole(storage))) continue;
    // After the step, only a shadow still has what was updated.
    const bool is_lost = std::ranges::any_of(forms_[storage], [&](const Form& form) {
      return std::ranges::any_of(form, [&](const Term& term) {
        const std::int64_t source = storage_at(term.source);
        return source >= 0 && draft_.step.usages[source].is_updated && !shadows_.contains(source);
      });
    });
    if (is_lost) settle(whole(storage));
    for (Form& form : forms_[storage]) {
      for (Term& term : form) {
        if (const auto shadow = shadows_.find(storage_at(term.source)); shadow != shadows_.end())
          term.source += shadow->second - draft_.step.homes.addresses[shadow->first];
      }
    }
    settle(whole(storage), Stage::Witness);
  }
}

}  // namespace kernsmith::spiking
