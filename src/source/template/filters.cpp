#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <set>

#include "source/template/builtins.hpp"
#include "source/template/characters.hpp"
#include "source/template/format.hpp"
#include "source/template/limits.hpp"
#include "source/template/operators.hpp"
#include "source/template/problem.hpp"
#include "source/template/spelling.hpp"

namespace kernsmith::source::templates {
namespace {

struct Call {
  std::string_view name;
  const Object& input;
  const Arguments& arguments;

  Parameters take(std::string_view names) const { return {name, names, arguments}; }

  /// The input of a filter that has no parameters.
  const Object& alone() const {
    take("");
    return input;
  }
};

Object as_text(const Object& object) { return object.text() != nullptr ? object : make_text(spell(object)); }

// Numbers

template <class T>
std::optional<T> parse_number(const Text& text) {
  std::string_view digits = strip_right(strip_left(require_ascii(text.chars, "reading a number")));
  if (digits.find_first_of("_(") != digits.npos) fail_unsupported(fmt::format("reading '{}' as a number", digits));
  if (digits.starts_with('+') && !digits.starts_with("+-")) digits.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error == std::errc::invalid_argument || end != digits.data() + digits.size()) return std::nullopt;
  if (error != std::errc()) fail<Problem>("the number {} does not fit 64 bits", digits);
  return value;
}

std::optional<double> as_float(const Call& call) {
  if (call.input.get_if<Undefined>() != nullptr) fail_type(call.name, "a number or a string", call.input);
  return call.input.text() != nullptr ? parse_number<double>(*call.input.text()) : call.input.number();
}

Object to_float(const Call& call) {
  const Object* fallback = call.take("default").find(0);
  if (const auto number = as_float(call)) return make_float(*number);
  return fallback != nullptr ? *fallback : make_float(0);
}

Object to_int(const Call& call) {
  const Object* fallback = call.take("default").find(0);
  const Text* text = call.input.text();
  if (const auto integer = text != nullptr ? parse_number<std::int64_t>(*text) : call.input.integer()) {
    return make_integer(*integer);
  }
  if (const auto number = as_float(call); number && !std::isnan(*number)) return make_integer(truncate(*number));
  return fallback != nullptr ? *fallback : make_integer(0);
}

Object absolute(const Call& call) {
  const Object negated = negate(call.alone());
  return std::signbit(*negated.number()) ? negate(negated) : negated;
}

Object round_number(const Call& call) {
  const Parameters parameters = call.take("precision method");
  const std::int64_t decimals = parameters.integer(0, 0);
  const std::string method = parameters.has(1) ? parameters.text(1) : "common";
  if (!call.input.number()) fail_type("'round'", "a number", call.input);
  if (decimals < 0 || decimals > max_field) fail_unsupported(fmt::format("rounding to {} decimals", decimals));
  if (method == "common") {
    if (const auto integer = call.input.integer()) return make_integer(*integer);
    return make_float(round_decimal(*call.input.number(), static_cast<int>(decimals)));
  }
  if (method != "ceil" && method != "floor") fail<Problem>("'round' takes common, ceil or floor, not '{}'", method);
  const Object scale = arithmetic("**", make_integer(10), make_integer(decimals));
  Object scaled = arithmetic("*", call.input, scale);
  if (const auto* number = scaled.get_if<double>()) {
    scaled = make_integer(truncate(method == "ceil" ? std::ceil(*number) : std::floor(*number)));
  }
  return arithmetic("/", scaled, scale);
}

// Strings

Object string_method(const Call& call) {
  return call_method(as_text(call.input), call.name == "trim" ? "strip" : call.name, call.arguments);
}

Object replace(const Call& call) {
  const Parameters parameters = call.take("old new count");
  const Object count = parameters.has(2) ? parameters.required(2) : make_integer(-1);
  return call_method(as_text(call.input), "replace",
                     {{as_text(parameters.required(0)), as_text(parameters.required(1)), count}});
}

Object format(const Call& call) {
  const auto& [positional, keywords] = call.arguments;
  if (!positional.empty() && !keywords.empty()) fail<Problem>("'format' takes values by position or by name, not both");
  const Object operand =
      keywords.empty() ? make_sequence(Sequence::Kind::Tuple, positional) : call.arguments.keywords_as_dict();
  return make_text(format_percent(spell(call.input), operand));
}

Object indent(const Call& call) {
  const Parameters parameters = call.take("width first blank");
  const Text* text = call.input.text();
  if (text == nullptr) fail_type("'indent'", "a string", call.input);
  if (text->chars.find_first_of("\r\v\f\x1c\x1d\x1e") != std::string::npos) {
    fail_unsupported("'indent' on text with other line breaks than \\n");
  }
  const bool is_text = parameters.has(0) && parameters.required(0).text() != nullptr;
  const std::string margin =
      is_text ? parameters.text(0) : spell(arithmetic("*", make_text(" "), make_integer(parameters.integer(0, 4))));
  const bool blank_too = parameters.flag(2);
  std::string result = parameters.flag(1) ? margin : "";
  for (std::size_t at = 0; at < text->chars.size(); ++at) {
    result += text->chars[at];
    if (text->chars[at] != '\n') continue;
    if (blank_too || (at + 1 < text->chars.size() && text->chars[at + 1] != '\n')) result += margin;
    check_text_size(result.size());
  }
  if (is_one_of('\n', margin)) return make_text(std::move(result));
  return make_text(std::move(result), text->lines);
}

// Sequences

// The items of the input, or the named attribute of each if the parameter at `index` is given.
Objects items_or_attributes(const Call& call, const Parameters& parameters, std::size_t index) {
  Objects items = items_of(call.input);
  if (!parameters.has(index)) return items;
  const Object& key = parameters.required(index);
  if (key.text() != nullptr && (key.text()->chars.empty() || name_at(key.text()->chars, 0) != key.text()->chars)) {
    fail_unsupported(fmt::format("the attribute path '{}'", key.text()->chars));
  }
  for (Object& item : items) {
    auto found = subscript(item, key);
    if (!found) fail<Problem>("an item of '{}' has no attribute {}", call.name, spell_quoted(key));
    item = std::move(*found);
  }
  return items;
}

// Jinja orders strings without regard to case unless asked.
Object sort_key(const Object& item, bool case_sensitive) {
  return item.text() != nullptr && !case_sensitive ? call_method(item, "lower", {}) : item;
}

Object length(const Call& call) {
  const Object& input = call.alone();
  if (const auto* text = input.text()) return make_integer(std::ssize(require_ascii(text->chars, "'length'")));
  if (const auto* dict = input.dict()) return make_integer(std::ssize(dict->keys));
  const Sequence* sequence = input.sequence();
  if (sequence == nullptr || sequence->kind == Sequence::Kind::Iterator) {
    fail_type("'length'", "a list, a string or a mapping", input);
  }
  return make_integer(std::ssize(sequence->items));
}

Object first_or_last(const Call& call) {
  const Objects items = items_of(call.alone());
  if (items.empty()) return Object(Undefined{});
  return call.name == "first" ? items.front() : items.back();
}

Object extreme(const Call& call) {
  const bool case_sensitive = call.take("case_sensitive").flag(0);
  const Objects items = items_of(call.input);
  if (items.empty()) return Object(Undefined{});
  const Object* best = items.data();
  for (std::size_t i = 1; i < items.size(); ++i) {
    if (compare(call.name == "min" ? "<" : ">", sort_key(items[i], case_sensitive), sort_key(*best, case_sensitive))) {
      best = &items[i];
    }
  }
  return *best;
}

Object sum(const Call& call) {
  const Parameters parameters = call.take("attribute start");
  Object total = parameters.find(1) != nullptr ? parameters.required(1) : make_integer(0);
  if (!total.number()) fail_type("'sum'", "a number to start from", total);
  for (const Object& item : items_or_attributes(call, parameters, 0)) total = arithmetic("+", total, item);
  return total;
}

Object join_items(const Call& call) {
  const Parameters parameters = call.take("d attribute");
  Objects items = items_or_attributes(call, parameters, 1);
  std::ranges::transform(items, items.begin(), as_text);
  const Object separator = parameters.find(0) != nullptr ? as_text(parameters.required(0)) : make_text("");
  return call_method(separator, "join", {{make_sequence(Sequence::Kind::List, std::move(items))}});
}

Object reverse(const Call& call) {
  const Object& input = call.alone();
  if (input.text() != nullptr) return slice(input, {}, {}, make_integer(-1));
  Objects items = items_of(input);
  std::ranges::reverse(items);
  const bool was_iterator = input.sequence() != nullptr && input.sequence()->kind == Sequence::Kind::Iterator;
  return make_sequence(was_iterator ? Sequence::Kind::List : Sequence::Kind::Iterator, std::move(items));
}

Object sorted(const Objects& items, Objects keys, bool case_sensitive, bool descending) {
  for (Object& key : keys) {
    if (!compare("==", key, key)) fail<Problem>("NaN has no place in a sorted list");
    key = sort_key(key, case_sensitive);
  }
  std::vector<std::size_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::size_t a, std::size_t b) {
    return compare("==", keys[a], keys[b]) ? a < b : compare(descending ? ">" : "<", keys[a], keys[b]);
  });
  Objects result(items.size());
  std::ranges::transform(order, result.begin(), [&](std::size_t index) { return items[index]; });
  return make_sequence(Sequence::Kind::List, std::move(result));
}

Object sort(const Call& call) {
  const Parameters parameters = call.take("reverse case_sensitive");
  const Objects items = items_of(call.input);
  return sorted(items, items, parameters.flag(1), parameters.flag(0));
}

const Dict& require_dict(const Call& call) {
  if (call.input.dict() == nullptr) fail_type(call.name, "a mapping", call.input);
  return *call.input.dict();
}

Object dictsort(const Call& call) {
  const Dict& dict = require_dict(call);
  return sorted(entries_of(dict), dict.keys, call.take("case_sensitive").flag(0), false);
}

Object entries(const Call& call) {
  call.take("");
  return make_sequence(Sequence::Kind::Iterator, entries_of(require_dict(call)));
}

Object unique(const Call& call) {
  const bool case_sensitive = call.take("case_sensitive").flag(0);
  std::set<std::string> seen;
  Objects result;
  for (const Object& item : items_of(call.input)) {
    if (seen.insert(key_of(sort_key(item, case_sensitive))).second) result.push_back(item);
  }
  return make_sequence(Sequence::Kind::Iterator, std::move(result));
}

// Removes the first argument, which names the filter or test that gets the others.
std::string take_name(const Call& call, Arguments& arguments) {
  const Object name = arguments.positional.front();
  if (name.text() == nullptr) fail_type(call.name, "a name as its first argument", name);
  arguments.positional.erase(arguments.positional.begin());
  return name.text()->chars;
}

Object map(const Call& call) {
  if (call.arguments.positional.empty()) {
    const Parameters parameters = call.take("attribute");
    if (!parameters.has(0)) fail<Problem>("'map' needs the name of a filter, or 'attribute'");
    return make_sequence(Sequence::Kind::Iterator, items_or_attributes(call, parameters, 0));
  }
  Arguments rest = call.arguments;
  const std::string filter = take_name(call, rest);
  if (filter == "map") fail_unsupported("'map' inside 'map'");
  Objects items = items_of(call.input);
  std::size_t weight = 0;
  for (Object& item : items) {
    item = apply_filter(filter, item, rest);
    if (item.get_if<Undefined>() != nullptr) fail<Problem>("'{}' found no item, inside 'map'", filter);
    weight += weight_of(item);
    check_item_count(weight);
  }
  return make_sequence(Sequence::Kind::Iterator, std::move(items));
}

Object select(const Call& call) {
  Arguments rest = call.arguments;
  const bool has_test = !rest.positional.empty();
  const std::string test = has_test ? take_name(call, rest) : "";
  Objects items = items_of(call.input);
  std::size_t work = 0;
  for (const Object& argument : rest.positional) work += items.size() * weight_of(argument);
  if (work > max_steps) fail<Problem>("'{}' takes more than the limit of {} steps", call.name, max_steps);
  std::erase_if(items, [&](const Object& item) {
    return (has_test ? apply_test(test, item, rest) : is_true(item)) == (call.name == "reject");
  });
  return make_sequence(Sequence::Kind::Iterator, std::move(items));
}

Object with_default(const Call& call) {
  const Parameters parameters = call.take("default_value boolean");
  if (call.input.get_if<Undefined>() == nullptr && (!parameters.flag(1) || is_true(call.input))) return call.input;
  return parameters.find(0) != nullptr ? parameters.required(0) : make_text("");
}

struct Filter {
  std::string_view name;
  Object (*apply)(const Call&);
};

constexpr Filter filters[] = {
    {"abs", absolute},
    {"capitalize", string_method},
    {"count", length},
    {"d", with_default},
    {"default", with_default},
    {"dictsort", dictsort},
    {"first", first_or_last},
    {"float", to_float},
    {"format", format},
    {"indent", indent},
    {"int", to_int},
    {"items", entries},
    {"join", join_items},
    {"last", first_or_last},
    {"length", length},
    {"list", [](const Call& call) { return make_sequence(Sequence::Kind::List, items_of(call.alone())); }},
    {"lower", string_method},
    {"map", map},
    {"max", extreme},
    {"min", extreme},
    {"reject", select},
    {"replace", replace},
    {"reverse", reverse},
    {"round", round_number},
    {"select", select},
    {"sort", sort},
    {"string", [](const Call& call) { return as_text(call.alone()); }},
    {"sum", sum},
    {"trim", string_method},
    {"unique", unique},
    {"upper", string_method},
};

}  // namespace

bool is_filter(std::string_view name) { return std::ranges::find(filters, name, &Filter::name) != std::end(filters); }

Object apply_filter(std::string_view name, const Object& input, const Arguments& arguments) {
  const Filter* filter = std::ranges::find(filters, name, &Filter::name);
  if (filter == std::end(filters)) fail_unsupported(fmt::format("the filter '{}'", name));
  return filter->apply({name, input, arguments});
}

}  // namespace kernsmith::source::templates
