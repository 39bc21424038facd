#include <kernsmith/boundary.hpp>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith {

Boundary parse_boundary(std::string_view name) {
  if (name == "wrap" || name == "grid-wrap") return Boundary::Wrap;
  if (name == "reflect" || name == "grid-mirror") return Boundary::Reflect;
  if (name == "mirror") return Boundary::Mirror;
  if (name == "nearest") return Boundary::Nearest;
  if (name == "constant") return Boundary::Constant;
  if (name == "grid-constant") return Boundary::GridConstant;
  if (name == "skip") return Boundary::Skip;
  fail<ArgumentError>(
      "the mode '{:.40}' is not one of wrap, reflect, mirror, nearest, constant, grid-constant and skip",
      printable(name));
}

}  // namespace kernsmith
