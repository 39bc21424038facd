#include "array/snippets/fields.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "source/preprocess/constant.hpp"

namespace kernsmith::detail {
namespace {

using source::Range;
using source::Tokens;

[[noreturn]] void refuse(const source::Token& where, const std::string& message) {
  fail<ArgumentError>("{}: {}", place(where), message);
}

std::optional<std::int64_t> constant_in(const Tokens& tokens, Range range, const source::Token& where) {
  const auto is_name = [](const source::Token& token) { return token.is_identifier(); };
  if (range.empty()) refuse(where, "an offset is missing");
  if (const source::Token* change = find_change(tokens, range))
    refuse(*change, "an offset is worked out several times, so it cannot change a variable");
  if (std::any_of(&tokens[range.begin], &tokens[range.end], is_name)) return std::nullopt;
  const std::int64_t offset = evaluate_constant(tokens, range, where);
  if (offset < -(1 << 30) || offset > 1 << 30) refuse(where, "an offset can be at most 2^30");
  return offset;
}

// Notes the offsets of the access at `name`, and returns whether they may lead away from the point.
bool note_access(const Tokens& tokens, std::size_t name, Fields& found) {
  const std::vector<Range> offsets = split_at_commas(tokens, {name + 2, closing(tokens, name + 1)});
  if (offsets.empty() || offsets.size() > 3)
    refuse(tokens[name],
           fmt::format("a field takes 1 to 3 offsets, and '{}' has {}", tokens[name].text, offsets.size()));
  if (found.axes.empty()) found.axes.resize(offsets.size());
  if (offsets.size() != found.axes.size())
    refuse(tokens[name], fmt::format("'{}' has {} offsets here, and other fields or places have {}", tokens[name].text,
                                     offsets.size(), found.axes.size()));
  bool away = false;
  for (std::size_t axis = 0; axis < offsets.size(); ++axis) {
    const std::optional<std::int64_t> offset = constant_in(tokens, offsets[axis], tokens[name]);
    Fields::Reach& reach = found.axes[axis];
    reach = {std::max(reach.below, -offset.value_or(0)), std::max(reach.above, offset.value_or(0)),
             reach.varies || !offset};
    away |= offset != 0;
  }
  return away;
}

// In the pieces other than the statements, where a field is a plain pointer.
bool is_written_off_the_grid(const Snippet& snippet, std::size_t pieces, const std::string& name) {
  bool written = false;
  for (std::size_t piece = 1; piece < pieces; ++piece) {
    const Tokens& tokens = snippet.tokens(piece);
    for (const std::size_t use : uses_of(tokens, name)) {
      if (at(tokens, use + 1) == "(")
        refuse(tokens[use],
               fmt::format("there is no point here for {0}(...) to start from; index it as {0}[...]", name));
      written |= at(tokens, use + 1) == "[" && is_written(tokens, use, closing(tokens, use + 1) + 1);
    }
  }
  return written;
}

}  // namespace

bool Fields::has_neighbors() const {
  return std::any_of(fields.begin(), fields.end(), [](const Field& field) { return field.has_neighbors; });
}

Fields find_fields(const Snippet& snippet, std::size_t pieces) {
  Fields found;
  const Tokens& tokens = snippet.tokens(0);
  for (std::size_t index = 0; index < snippet.parameters().size(); ++index) {
    const std::string& name = snippet.parameters()[index].name;
    if (!snippet.parameters()[index].is_pointer) continue;
    const bool written_elsewhere = is_written_off_the_grid(snippet, pieces, name);
    bool is_field = false;
    const source::Token* neighbor = nullptr;
    bool written = false;
    bool indexed = false;
    for (const std::size_t use : uses_of(tokens, name)) {
      const bool is_access = at(tokens, use + 1) == "(";
      is_field |= is_access;
      indexed |= !is_access;
      if (is_access && note_access(tokens, use, found)) neighbor = &tokens[use];
      if (is_access || at(tokens, use + 1) == "[") written |= is_written(tokens, use, closing(tokens, use + 1) + 1);
    }
    if ((written || written_elsewhere) && neighbor != nullptr) {
      refuse(*neighbor,
             fmt::format(
                 "the field '{}' is written, so it can be used only at the point itself: its neighbors may or may not "
                 "have been updated. Write to a second field, and swap the two",
                 name));
    }
    if (written && is_field && indexed)
      fail<ArgumentError>("{}: the field '{}' is written, so it cannot also be used as a plain pointer", snippet.name(),
                          name);
    if (is_field) found.fields.push_back({index, neighbor != nullptr});
  }
  if (found.fields.empty())
    fail<ArgumentError>("{}: the statements use no field; write a pointer as u(0, 0), with an offset for each axis",
                        snippet.name());
  return found;
}

}  // namespace kernsmith::detail
