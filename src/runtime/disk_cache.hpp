#pragma once

#include <functional>
#include <string>

namespace kernsmith::detail {

/// The payload stored under `key`, a digest. If there is no sound one, calls `produce` and stores its result; of
/// several processes that ask at once, one does that. Trouble with the disk only ever costs the caching.
std::string cached(const std::string& key, const std::function<std::string()>& produce);

}  // namespace kernsmith::detail
