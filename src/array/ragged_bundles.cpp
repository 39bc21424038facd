#include "array/ragged_bundles.hpp"

#include <algorithm>
#include <bit>

namespace kernsmith::detail {
namespace {

bool can_go_on(const ks_bundle& bundle, std::int64_t a, std::int64_t y) {
  return bundle.rows < 32 && std::popcount(bundle.starts) < KS_PIECES && bundle.a + bundle.elements == a &&
         bundle.y + bundle.rows == y;
}

}  // namespace

std::vector<ks_bundle> bundle_rows(const RaggedArray& y, const RaggedArray& a, const RaggedArray& x,
                                   const std::vector<GemvTerm>& terms) {
  if (std::ssize(terms) != y.size() || x.data().size() > UINT32_MAX) return {};
  std::vector<ks_bundle> bundles;
  for (std::int64_t item = 0; item < y.size(); ++item) {
    const GemvTerm& term = terms[item];
    const std::int64_t rows = a.shapes()[term.a][0], columns = a.shapes()[term.a][1];
    if (term.y != item || columns > 32) return {};
    for (std::int64_t row = 0; row < rows;) {
      const std::int64_t from = a.starts()[term.a] + row * columns, to = y.starts()[item] + row;
      if (bundles.empty() || !can_go_on(bundles.back(), from, to)) bundles.push_back({.a = from, .y = to});
      ks_bundle& bundle = bundles.back();
      const std::int64_t taken = std::min<std::int64_t>(rows - row, 32 - bundle.rows);
      bundle.pieces[std::popcount(bundle.starts)] = {static_cast<unsigned>(x.starts()[term.x]), bundle.elements,
                                                     static_cast<unsigned short>(columns)};
      bundle.starts |= 1U << bundle.rows;
      bundle.elements += taken * columns, bundle.rows += taken, row += taken;
    }
  }
  return bundles;
}

}  // namespace kernsmith::detail
