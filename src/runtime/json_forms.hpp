#pragma once

#include <kernsmith/program_options.hpp>
#include <nlohmann/json.hpp>

#include "base/errors.hpp"

/// How texts, values and options stand in stored files.
namespace kernsmith::detail {

using Json = nlohmann::ordered_json;

Json save_text(const std::string& text);
std::string load_text(const Json& json);

/// Throws FileError unless it is a whole number from `least` to `most`. The library's own conversion checks nothing.
std::int64_t load_integer(const Json& json, std::int64_t least = INT64_MIN, std::int64_t most = INT64_MAX);

Json save_value(const Value& value);
Value load_value(const Json& json);

Json save_options(const ProgramOptions& options);
ProgramOptions load_options(const Json& json);

template <class Item, class Range, class F>
std::vector<Item> each_of(const Range& range, F convert) {
  std::vector<Item> items;
  items.reserve(range.size());
  for (const auto& item : range) items.push_back(convert(item));
  return items;
}

/// Named things are lists of pairs, which keeps their order and lets a name be any text.
template <class Range, class F>
Json save_pairs(const Range& pairs, F save) {
  return each_of<Json>(pairs,
                       [&](const auto& pair) { return Json::array({save_text(pair.first), save(pair.second)}); });
}

template <class Container, class F>
Container load_pairs(const Json& json, F load) {
  Container pairs;
  for (const Json& pair : json.get_ref<const Json::array_t&>())
    pairs.insert(pairs.end(), {load_text(pair.at(0)), load(pair.at(1))});
  return pairs;
}

/// Throws FileError unless `text` is JSON with this format and version. `what` names such a file.
Json parse_format(std::string_view text, std::string_view format, int version, std::string_view what);

/// The same, and then `read`, whose errors of JSON become FileError too.
template <class Read>
auto read_format(std::string_view text, std::string_view format, int version, std::string_view what, Read read) {
  try {
    return read(parse_format(text, format, version, what));
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    fail<FileError>("this is not a {}, or it is damaged: {}", what, cause.substr(cause.find("] ") + 2, 200));
  }
}

}  // namespace kernsmith::detail
