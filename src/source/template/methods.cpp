#include <algorithm>

#include "source/template/builtins.hpp"
#include "source/template/characters.hpp"
#include "source/template/format.hpp"
#include "source/template/operators.hpp"
#include "source/template/problem.hpp"

namespace kernsmith::source::templates {
namespace {

// Keeps the origins of the lines that remain.
Object strip(const Text& text, std::string_view name, std::string_view set) {
  std::string_view rest = text.chars;
  if (name != "rstrip") rest = strip_left(rest, set);
  const int dropped = count_newlines(std::string_view(text.chars).substr(0, text.chars.size() - rest.size()));
  if (name != "lstrip") rest = strip_right(rest, set);
  if (text.lines.empty()) return make_text(std::string(rest));
  const auto first = text.lines.begin() + dropped;
  return make_text(std::string(rest), {first, first + count_newlines(rest) + 1});
}

std::string replaced(const std::string& text, const std::string& from, const std::string& to, std::int64_t count) {
  if (from.empty()) fail_unsupported("replacing the empty string");
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = text.find(from); at != std::string::npos && count != 0; at = text.find(from, done)) {
    result.append(text, done, at - done).append(to);
    check_text_size(result.size());
    done = at + from.size();
    if (count > 0) --count;
  }
  return result.append(text, done);
}

Object split_text(std::string_view rest, const Parameters& parameters) {
  const bool on_blanks = !parameters.has(0);
  const std::string_view separator = on_blanks ? std::string_view(" ") : parameters.text(0);
  if (separator.empty()) fail<Problem>("'split' needs a separator that is not empty");
  const std::int64_t most = parameters.integer(1, -1);
  Objects pieces;
  while (true) {
    if (on_blanks) rest = strip_left(rest);
    if (on_blanks && rest.empty()) break;
    std::size_t end = on_blanks ? rest.find_first_of(whitespace) : rest.find(separator);
    if (std::ssize(pieces) == most) end = rest.npos;
    pieces.push_back(make_text(std::string(rest.substr(0, end))));
    check_item_count(pieces.size());
    if (end == rest.npos) break;
    rest.remove_prefix(end + separator.size());
  }
  return make_sequence(Sequence::Kind::List, std::move(pieces));
}

Object join_texts(const std::string& separator, const Objects& items) {
  std::string result;
  for (const Object& item : items) {
    if (item.text() == nullptr) fail_type("the method 'join'", "strings", item);
    if (&item != items.data()) result += separator;
    result += item.text()->chars;
    check_text_size(result.size());
  }
  return make_text(std::move(result));
}

bool has_affix(std::string_view text, std::string_view name, const Object& affix) {
  if (const auto* tuple = affix.sequence(); tuple != nullptr && tuple->kind == Sequence::Kind::Tuple) {
    return std::ranges::any_of(tuple->items, [&](const Object& item) { return has_affix(text, name, item); });
  }
  if (affix.text() == nullptr) fail_type(name, "a string or a tuple of strings", affix);
  return name == "startswith" ? text.starts_with(affix.text()->chars) : text.ends_with(affix.text()->chars);
}

std::optional<Object> text_method(const Text& text, std::string_view name, const Arguments& arguments) {
  const auto take = [&](std::string_view names) { return Parameters(name, names, arguments); };
  if (name == "format") return make_text(format_braces(text.chars, arguments));
  if (name == "split") return split_text(text.chars, take("sep maxsplit"));
  if (name == "join") return join_texts(text.chars, items_of(take("iterable").required(0)));
  if (is_listed(name, "startswith endswith")) return make_bool(has_affix(text.chars, name, take("affix").required(0)));
  if (is_listed(name, "upper lower capitalize")) {
    take("");
    std::string result(require_ascii(text.chars, name));
    std::ranges::transform(result, result.begin(), name == "upper" ? to_upper : to_lower);
    if (name == "capitalize" && !result.empty()) result[0] = to_upper(result[0]);
    return make_text(std::move(result), text.lines);
  }
  if (is_listed(name, "strip lstrip rstrip")) {
    const Parameters parameters = take("chars");
    return strip(text, name, parameters.has(0) ? require_ascii(parameters.text(0), name) : whitespace);
  }
  if (name == "replace") {
    const Parameters parameters = take("old new count");
    const std::string& from = parameters.text(0);
    const std::string& to = parameters.text(1);
    std::string result = replaced(text.chars, from, to, parameters.integer(2, -1));
    if (is_one_of('\n', from) || is_one_of('\n', to)) return make_text(std::move(result));
    return make_text(std::move(result), text.lines);
  }
  return std::nullopt;
}

std::optional<Object> dict_method(const Dict& dict, std::string_view name, const Arguments& arguments) {
  if (name == "get") {
    const Parameters parameters(name, "key default", arguments);
    const Object* found = dict.find(parameters.required(0));
    if (found == nullptr) found = parameters.find(1);
    return found != nullptr ? *found : Object();
  }
  if (!is_listed(name, "items keys values")) return std::nullopt;
  const Parameters none(name, "", arguments);
  return make_sequence(Sequence::Kind::View, name == "items"  ? entries_of(dict)
                                             : name == "keys" ? dict.keys
                                                              : dict.values);
}

std::optional<Object> list_method(const Objects& items, std::string_view name, const Arguments& arguments) {
  if (is_listed(name, "append extend insert pop")) {
    fail<Problem>("'{}' would change a list; keep it in a namespace and write {{% set ns.items = ns.items + [x] %}}",
                  name);
  }
  if (name != "index" && name != "count") return std::nullopt;
  const Object wanted = Parameters(name, "value", arguments).required(0);
  const auto matches = [&](const Object& item) { return compare("==", item, wanted); };
  if (name == "count") return make_integer(std::ranges::count_if(items, matches));
  const auto found = std::ranges::find_if(items, matches);
  if (found == items.end()) fail<Problem>("'index' did not find the value");
  return make_integer(found - items.begin());
}

}  // namespace

Object call_method(const Object& object, std::string_view name, const Arguments& arguments) {
  require_defined(object);
  std::optional<Object> result;
  if (const auto* text = object.text()) {
    result = text_method(*text, name, arguments);
  } else if (const auto* dict = object.dict()) {
    result = dict_method(*dict, name, arguments);
  } else if (const auto* sequence = object.sequence(); sequence != nullptr && !sequence->is_lazy()) {
    result = list_method(sequence->items, name, arguments);
  } else if (object.loop() != nullptr && name == "cycle") {
    if (arguments.positional.empty()) fail<Problem>("'loop.cycle' needs items to cycle through");
    result = arguments.positional[object.loop()->index % arguments.positional.size()];
  }
  if (!result) fail_unsupported(fmt::format("the method '{}' of {}", name, type_name(object)));
  return *result;
}

Object loop_attribute(Loop& loop, std::string_view name) {
  const auto index = static_cast<std::int64_t>(loop.index);
  const auto length = [&] { return static_cast<std::int64_t>(loop.length()); };
  if (name == "index") return make_integer(index + 1);
  if (name == "index0") return make_integer(index);
  if (name == "first") return make_bool(index == 0);
  if (name == "last") return make_bool(!loop.has(loop.index + 1));
  if (name == "length") return make_integer(length());
  if (name == "revindex") return make_integer(length() - index);
  if (name == "revindex0") return make_integer(length() - index - 1);
  if (name == "depth") return make_integer(1);
  if (name == "depth0") return make_integer(0);
  if (name == "previtem") return index > 0 ? loop.items[loop.index - 1] : Object(Undefined{});
  if (name == "nextitem") return loop.has(loop.index + 1) ? loop.items[loop.index + 1] : Object(Undefined{});
  fail_unsupported(fmt::format("'loop.{}'", name));
}

Object make_range(const Arguments& arguments) {
  const bool only_stop = arguments.positional.size() <= 1;
  const Parameters parameters("range", only_stop ? "stop" : "start stop step", arguments);
  const std::int64_t stop = parameters.integer(only_stop ? 0 : 1);
  const std::int64_t step = only_stop ? 1 : parameters.integer(2, 1);
  if (step == 0) fail<Problem>("the step of a range cannot be zero");
  Objects items;
  for (std::int64_t value = only_stop ? 0 : parameters.integer(0); step > 0 ? value < stop : value > stop;) {
    items.push_back(make_integer(value));
    check_item_count(items.size());
    if (__builtin_add_overflow(value, step, &value)) break;
  }
  return make_sequence(Sequence::Kind::Range, std::move(items));
}

Objects entries_of(const Dict& dict) {
  Objects entries(dict.keys.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    entries[i] = make_sequence(Sequence::Kind::Tuple, {dict.keys[i], dict.values[i]});
  }
  return entries;
}

}  // namespace kernsmith::source::templates
