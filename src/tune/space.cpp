#include "tune/space.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include "base/errors.hpp"
#include "source/translation.hpp"

namespace kernsmith::detail {
namespace {

constexpr std::size_t most_combinations = 1'000'000;
constexpr std::size_t most_attempts = 32;

}  // namespace

Space::Space(const Tunable& tunable, const TuneOptions& options) : fixed_(tunable.options.values), options_(options) {
  if (options.space.empty()) fail<ArgumentError>("there is nothing to tune: the space is empty");
  std::set<std::string> names;
  for (const auto& [name, choices] : options.space) {
    if (!source::is_name(name))
      fail<ArgumentError>("the value '{}' needs a name of letters, digits and underscores", name);
    if (!names.insert(name).second) fail<ArgumentError>("'{}' is in the space twice", name);
    if (fixed_.contains(name)) fail<ArgumentError>("'{}' is in the space, and also has a fixed value", name);
    if (choices.empty()) fail<ArgumentError>("'{}' has no choices", name);
    std::set<std::string> spellings;
    for (const Value& choice : choices) {
      if (const std::string text = describe({{name, choice}}); !spellings.insert(text).second)
        fail<ArgumentError>("{} is in the space twice", text);
    }
    if (choices.size() > most_combinations / size_)
      fail<ArgumentError>("the space has more than a million combinations");
    size_ *= choices.size();
  }
  for (const auto& [name, value] : options.reference) {
    if (!names.contains(name)) fail<ArgumentError>("the reference names '{}', which is not in the space", name);
  }
  for (const std::string& text : options.where) conditions_.emplace_back("where", text);
}

std::vector<std::size_t> Space::choices(std::size_t number) const {
  std::vector<std::size_t> all(options_.space.size());
  for (std::size_t i = all.size(); i-- > 0; number /= options_.space[i].second.size())
    all[i] = number % options_.space[i].second.size();
  return all;
}

Values Space::values(std::size_t number) const {
  const std::vector<std::size_t> chosen = choices(number);
  Values all;
  for (std::size_t i = 0; i < chosen.size(); ++i) all[options_.space[i].first] = options_.space[i].second[chosen[i]];
  return all;
}

std::optional<std::size_t> Space::number_of(const Values& values) const {
  if (values.size() != options_.space.size()) return std::nullopt;
  std::size_t number = 0;
  for (const auto& [name, choices] : options_.space) {
    if (!values.contains(name)) return std::nullopt;
    const std::string wanted = describe({{"", values.at(name)}});
    const auto choice = std::find_if(choices.begin(), choices.end(),
                                     [&](const Value& each) { return describe({{"", each}}) == wanted; });
    if (choice == choices.end()) return std::nullopt;
    number = number * choices.size() + (choice - choices.begin());
  }
  return number;
}

Values Space::reference() const {
  Values all = options_.reference;
  all.merge(values(0));
  return all;
}

bool Space::satisfies(std::size_t number, const Values& integers, const std::vector<Formula>& conditions) const {
  if (conditions.empty()) return true;
  const Values chosen = values(number);
  try {
    return std::all_of(conditions.begin(), conditions.end(),
                       [&](const Formula& each) { return each.holds({&chosen, &fixed_, &integers}); });
  } catch (const ArgumentError& error) {
    fail<ArgumentError>("with {}, {}", describe(chosen), error.what());
  }
}

std::vector<std::size_t> Space::candidates(const Values& integers) const {
  const Values first = values(0);
  for (const Formula& condition : conditions_) condition.check_names({&first, &fixed_, &integers});
  std::vector<std::size_t> all;
  for (std::size_t number = 0; number < size_; ++number) {
    if (satisfies(number, integers, conditions_)) all.push_back(number);
  }
  if (all.empty()) fail<ArgumentError>("none of the {} combinations satisfies the conditions", size_);
  return all;
}

void Space::try_some(const std::function<void(const Values&)>& attempt) const {
  if (!options_.reference.empty()) return attempt(reference());
  const Values first = values(0);
  std::vector<Formula> usable = conditions_;
  std::erase_if(usable, [&](const Formula& each) { return !each.can_use({&first, &fixed_}); });
  std::vector<std::size_t> order(size_);
  std::iota(order.begin(), order.end(), 0);
  std::exception_ptr first_error;
  std::size_t attempts = 0;
  for (auto next = order.begin(); next != order.end() && attempts < most_attempts; ++next) {
    if (!satisfies(*next, {}, usable)) continue;
    try {
      return attempt(values(*next));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::Template && error.code() != ErrorCode::Compile) throw;
      if (attempts++ > 0) continue;
      first_error = std::current_exception();
      std::shuffle(next + 1, order.end(), std::minstd_rand());
    }
  }
  if (first_error) std::rethrow_exception(first_error);
  fail<ArgumentError>("none of the {} combinations satisfies the conditions", size_);
}

}  // namespace kernsmith::detail
