#pragma once

#include <kernsmith/kernsmith.hpp>

#include "output.hpp"

namespace kernsmith::cli {

/// One --save PARAMETER=FILE.
struct Save {
  std::string name;
  std::string path;  ///< "-" prints.
  Array array;
};

/// Throws what can be known to go wrong before the work is done.
void check_saves(const std::vector<Save>& saves);

/// Arrays for one .npz go into it together. With `json`, those to be printed are returned by name.
Json write_saves(const std::vector<Save>& saves, bool json);

}  // namespace kernsmith::cli
