#pragma once

#include <functional>
#include <optional>
#include <string>

namespace kernsmith {

/// What `work` returns in a forked copy of this process, for a library that may crash or hang on a damaged file.
/// Nothing if it threw, crashed, or used more than `seconds` of processor time. It may use no device and no lock.
/// Throws FileError if it cannot start.
std::optional<std::string> run_isolated(const std::function<std::string()>& work, unsigned seconds);

}  // namespace kernsmith
