#include "source/template/object.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "source/template/limits.hpp"
#include "source/template/problem.hpp"

namespace kernsmith::source::templates {
namespace {

void check_depth(int depth) {
  if (depth > max_nesting) fail<Problem>("a value is nested more than {} deep", max_nesting);
}

void add_item(Extent& extent, const Object& item) {
  require_defined(item);
  // A loop owns its items, so containers of loops could be chained to any depth unseen.
  if (item.loop() != nullptr) fail_unsupported("'loop' inside a container");
  if (const auto* sequence = item.sequence()) extent.depth = std::max(extent.depth, sequence->extent.depth + 1);
  if (const auto* dict = item.dict()) extent.depth = std::max(extent.depth, dict->extent.depth + 1);
  extent.weight += weight_of(item);
  check_depth(extent.depth);
  check_item_count(extent.weight - 1);
}

Object convert(const Value& value, int depth) {
  check_depth(depth);
  if (const auto* truth = value.get_if<bool>()) return make_bool(*truth);
  if (const auto* integer = value.get_if<std::int64_t>()) return make_integer(*integer);
  if (const auto* number = value.get_if<double>()) return make_float(*number);
  if (const auto* text = value.get_if<std::string>()) return make_text(*text);
  Objects items;
  if (const auto* list = value.get_if<Value::List>()) {
    for (const Value& item : *list) items.push_back(convert(item, depth + 1));
    return make_sequence(Sequence::Kind::List, std::move(items));
  }
  if (const auto* mapping = value.get_if<Value::Mapping>()) {
    Objects keys;
    for (const auto& [key, item] : *mapping) {
      keys.push_back(make_text(key));
      items.push_back(convert(item, depth + 1));
    }
    return make_dict(keys, items);
  }
  return {};
}

}  // namespace

std::optional<std::int64_t> Object::integer() const {
  if (const auto* value = get_if<std::int64_t>()) return *value;
  if (const auto* value = get_if<bool>()) return *value ? 1 : 0;
  return std::nullopt;
}

std::optional<double> Object::number() const {
  if (const auto* value = get_if<double>()) return *value;
  if (const auto value = integer()) return static_cast<double>(*value);
  return std::nullopt;
}

const Object* Dict::find(const Object& key) const {
  const auto found = positions.find(key_of(key));
  return found != positions.end() ? &values[found->second] : nullptr;
}

bool Loop::has(std::size_t position) {
  while (position >= items.size()) {
    if (!fetch || !fetch()) return false;
  }
  return true;
}

std::size_t Loop::length() {
  has(std::numeric_limits<std::size_t>::max());
  return items.size();
}

Object make_text(std::string chars, std::vector<LineOrigin> lines) {
  check_text_size(chars.size());
  return Object(std::make_shared<const Text>(Text{std::move(chars), std::move(lines)}));
}

Object make_sequence(Sequence::Kind kind, Objects items) {
  Extent extent;
  for (const Object& item : items) add_item(extent, item);
  return Object(std::make_shared<const Sequence>(Sequence{kind, std::move(items), extent}));
}

Object make_dict(const Objects& keys, const Objects& values) {
  Dict dict;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    add_item(dict.extent, keys[i]);
    add_item(dict.extent, values[i]);
    const auto [entry, is_new] = dict.positions.emplace(key_of(keys[i]), dict.keys.size());
    if (is_new) {
      dict.keys.push_back(keys[i]);
      dict.values.emplace_back();
    }
    dict.values[entry->second] = values[i];
  }
  return Object(std::make_shared<const Dict>(std::move(dict)));
}

Object from_value(const Value& value) { return convert(value, 0); }

void check_text_size(std::size_t bytes) {
  if (bytes > max_text) fail<Problem>("the text grows beyond the limit of {} MiB", max_text >> 20);
}

void check_item_count(std::size_t count) {
  if (count > max_items) fail<Problem>("a value grows beyond the limit of {} items", max_items);
}

std::size_t weight_of(const Object& object) {
  if (const auto* text = object.text()) return 1 + text->chars.size() / 32 + text->lines.size() / 4;
  if (const auto* sequence = object.sequence()) return sequence->extent.weight;
  if (const auto* dict = object.dict()) return dict->extent.weight;
  return 1;
}

std::string_view type_name(const Object& object) {
  if (const auto* sequence = object.sequence()) {
    constexpr std::string_view names[] = {"a list", "a tuple", "a range", "a view of a mapping", "an iterator"};
    return names[static_cast<int>(sequence->kind)];
  }
  if (object.get_if<None>() != nullptr) return "none";
  if (object.get_if<bool>() != nullptr) return "a boolean";
  if (object.integer()) return "an integer";
  if (object.number()) return "a float";
  if (object.text() != nullptr) return "a string";
  if (object.dict() != nullptr) return "a mapping";
  if (object.loop() != nullptr) return "the loop variable";
  if (object.get_if<Namespace>() != nullptr) return "a namespace";
  if (object.get_if<Module>() != nullptr) return "an imported file";
  if (object.get_if<Macro>() != nullptr) return "a macro";
  return "an undefined value";
}

void require_defined(const Object& object) {
  const auto* undefined = object.get_if<Undefined>();
  if (undefined != nullptr && undefined->message) throw TemplateError(*undefined->message);
}

void fail_type(std::string_view operation, std::string_view expected, const Object& got) {
  require_defined(got);
  fail<Problem>("{} needs {}, not {}", operation, expected, type_name(got));
}

bool is_true(const Object& object) {
  require_defined(object);
  if (const auto number = object.number()) return *number != 0;
  if (const auto* text = object.text()) return !text->chars.empty();
  if (const auto* dict = object.dict()) return !dict->keys.empty();
  if (const auto* sequence = object.sequence()) {
    return sequence->kind == Sequence::Kind::Iterator || !sequence->items.empty();
  }
  return object.get_if<None>() == nullptr && object.get_if<Undefined>() == nullptr;
}

Objects items_of(const Object& object) {
  require_defined(object);
  if (const auto* sequence = object.sequence()) {
    if (sequence->consumed) fail<Problem>("an iterator is read a second time; keep its items with '|list'");
    sequence->consumed = sequence->kind == Sequence::Kind::Iterator;
    return sequence->items;
  }
  if (const auto* dict = object.dict()) return dict->keys;
  Objects characters;
  if (const auto* text = object.text()) {
    check_item_count(text->chars.size());
    for (const char c : require_ascii(text->chars, "iterating")) characters.push_back(make_text(std::string(1, c)));
  } else if (object.get_if<Undefined>() == nullptr) {
    fail_type("iterating", "a list, a string or a mapping", object);
  }
  return characters;
}

std::string key_of(const Object& object) {
  if (const auto* text = object.text()) return fmt::format("{}'{}", text->chars.size(), text->chars);
  if (const auto integer = object.integer()) return fmt::format("{},", *integer);
  if (const auto number = object.number(); number && !std::isnan(*number)) {
    return *number == std::trunc(*number) ? fmt::format("{:.0f},", *number + 0.0) : fmt::format("{},", *number);
  }
  if (object.get_if<None>() != nullptr) return "none";
  const auto* tuple = object.sequence();
  if (tuple == nullptr || tuple->kind != Sequence::Kind::Tuple) {
    fail_type("a key", "a string, a number or a tuple", object);
  }
  std::string key = "(";
  for (const Object& item : tuple->items) key += key_of(item);
  return key + ")";
}

std::string_view require_ascii(std::string_view text, std::string_view operation) {
  if (std::any_of(text.begin(), text.end(), [](char c) { return (c & 0x80) != 0; })) {
    fail_unsupported(fmt::format("{} on text that is not ASCII", operation));
  }
  return text;
}

}  // namespace kernsmith::source::templates
