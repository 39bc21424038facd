#pragma once

#include <set>
#include <string>
#include <string_view>

namespace kernsmith::source {

using NameSet = std::set<std::string, std::less<>>;

/// The parts of the embedded file `path` that `names` call for. Their own identifiers are added to `names`.
///
/// A comment "// @ a b c*" starts a part that is wanted if one of those names appears, with * for any ending. A line
/// "KS_SOMETHING(name, ...);" at the margin is a part of its own, wanted for `name` or `namef`. What stands before the
/// first part is always wanted. A part may rely only on those above it.
std::string select_prelude(std::string_view path, NameSet& names);

/// Adds the identifiers in `text`, apart from single letters.
void add_names(std::string_view text, NameSet& names);

}  // namespace kernsmith::source
