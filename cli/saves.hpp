#pragma once

#include <kernsmith/kernsmith.hpp>
#include <map>

#include "output.hpp"

namespace kernsmith::cli {

/// One --save PARAMETER=FILE.
struct Save {
  std::string name;
  std::string path;  ///< "-" prints.
  Array array;
};

/// Of --save WHAT=FILE, where WHAT is one of `known`, and of --save FILE.npz, which takes them all. Each has `stand_in`
/// for its array. Throws UsageError, and what `check_saves` does.
std::vector<Save> parse_named_saves(const std::vector<std::string>& words, const std::vector<std::string>& known,
                                    const Array& stand_in);

bool is_saved(const std::vector<Save>& saves, const char* name);

/// Writes those of `results` that `saves` name. Then prints `report` as JSON, or else `text` unless an array was
/// printed.
void deliver(std::vector<Save> saves, const std::map<std::string, Array>& results, Json report, const std::string& text,
             bool json);

/// Refuses a path that has none of these suffixes, or that names one of `inputs`. Throws FileError if it cannot be
/// written.
void check_output(std::string_view flag, const std::string& path, const std::vector<std::string_view>& suffixes,
                  const std::vector<std::string>& inputs);

/// Throws what can be known to go wrong before the work is done.
void check_saves(const std::vector<Save>& saves);

/// Arrays for one .npz go into it together. With `json`, those to be printed are returned by name.
Json write_saves(const std::vector<Save>& saves, bool json);

}  // namespace kernsmith::cli
