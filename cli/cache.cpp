#include "base/text.hpp"
#include "commands.hpp"
#include "output.hpp"

namespace kernsmith::cli {

void cache(bool clear, bool json) {
  if (clear) clear_cache();
  const CacheInfo info = cache_info();
  if (json) {
    print_json({{"directory", info.directory},
                {"entries", info.entries},
                {"bytes", info.bytes},
                {"max_bytes", info.max_bytes},
                {"problem", info.problem.empty() ? Json() : Json(info.problem)}});
  } else if (info.problem.empty()) {
    fmt::print("{}: {} {}, {} of at most {}\n", info.directory, info.entries, info.entries == 1 ? "entry" : "entries",
               format_bytes(info.bytes), format_bytes(info.max_bytes));
  } else {
    fmt::print("{}: not in use: {}\n", info.directory, info.problem);
  }
}

}  // namespace kernsmith::cli
