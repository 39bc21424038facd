#include <algorithm>

#include "source/template/builtins.hpp"
#include "source/template/characters.hpp"
#include "source/template/operators.hpp"
#include "source/template/problem.hpp"

namespace kernsmith::source::templates {
namespace {

template <class T>
bool holds(const Object& object) {
  return object.get_if<T>() != nullptr;
}

bool has_remainder(const Object& object, const Object& divisor, std::int64_t remainder) {
  return compare("==", arithmetic("%", object, divisor), make_integer(remainder));
}

bool is_sequence(const Object& object) {
  if (const auto* undefined = object.get_if<Undefined>()) return !undefined->message;
  if (const auto* sequence = object.sequence()) return !sequence->is_lazy() || sequence->kind == Sequence::Kind::Range;
  return object.text() != nullptr || object.dict() != nullptr;
}

bool is_iterable(const Object& object) {
  require_defined(object);
  return is_sequence(object) || object.sequence() != nullptr || object.loop() != nullptr;
}

struct Property {
  std::string_view name;
  bool (*test)(const Object&);
};

constexpr Property properties[] = {
    {"boolean", holds<bool>},
    {"defined", [](const Object& x) { return !holds<Undefined>(x); }},
    {"even", [](const Object& x) { return has_remainder(x, make_integer(2), 0); }},
    {"false", [](const Object& x) { return holds<bool>(x) && !is_true(x); }},
    {"float", holds<double>},
    {"integer", holds<std::int64_t>},
    {"iterable", is_iterable},
    {"mapping", [](const Object& x) { return x.dict() != nullptr; }},
    {"none", holds<None>},
    {"number", [](const Object& x) { return x.number().has_value(); }},
    {"odd", [](const Object& x) { return has_remainder(x, make_integer(2), 1); }},
    {"sequence", is_sequence},
    {"string", [](const Object& x) { return x.text() != nullptr; }},
    {"true", [](const Object& x) { return holds<bool>(x) && is_true(x); }},
    {"undefined", holds<Undefined>},
};

// The names of each comparison, the first being its operator.
constexpr std::string_view comparisons[] = {"== eq equalto", "!= ne", "< lt lessthan", "<= le", "> gt greaterthan",
                                            ">= ge",         "in"};

const Property* find_property(std::string_view name) {
  const auto* found = std::ranges::find(properties, name, &Property::name);
  return found != std::end(properties) ? found : nullptr;
}

std::string_view find_comparison(std::string_view name) {
  for (const std::string_view names : comparisons) {
    if (is_listed(name, names)) return names.substr(0, names.find(' '));
  }
  return {};
}

}  // namespace

bool is_test(std::string_view name) {
  return name == "divisibleby" || find_property(name) != nullptr || !find_comparison(name).empty();
}

bool apply_test(std::string_view name, const Object& input, const Arguments& arguments) {
  if (const Property* property = find_property(name)) {
    const Parameters none(name, "", arguments);
    return property->test(input);
  }
  if (name == "divisibleby") return has_remainder(input, Parameters(name, "num", arguments).required(0), 0);
  const std::string_view symbol = find_comparison(name);
  if (symbol.empty()) fail_unsupported(fmt::format("the test '{}'", name));
  return compare(symbol, input, Parameters(name, "other", arguments).required(0));
}

}  // namespace kernsmith::source::templates
