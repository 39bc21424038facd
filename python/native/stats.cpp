#include <kernsmith/solvers/stats.hpp>

#include "calls.hpp"

// The module kernsmith.stats is the only user of these.
namespace kernsmith::python {

KERNSMITH_CHOICE(stats::BandwidthRule, "normal scott silverman");
KERNSMITH_CHOICE(stats::KdeMethod, "exact binned");

void bind_stats(nb::module_& module) {
  module.def("kde", [](const Array& samples, const Array& points, const nb::dict& given) {
    stats::KdeOptions options{.weights = array_or_none(given["weights"])};
    if (nb::isinstance<nb::str>(given["bandwidth"])) {
      read_into(options.bandwidth.emplace<stats::BandwidthRule>(), given, "bandwidth");
    } else {
      read_into(options.bandwidth.emplace<double>(), given, "bandwidth");
    }
    read_into(options.method, given, "method"), read_into(options.dtype, given, "dtype");
    return without_lock([&] { return stats::kde(samples, points, options); });
  });
  module.def("bandwidth", [](const Array& samples, const nb::dict& given) {
    stats::BandwidthRule rule{};
    read_into(rule, given, "rule");
    return without_lock(
        [&, weights = array_or_none(given["weights"])] { return stats::bandwidth(samples, rule, weights); });
  });
}

}  // namespace kernsmith::python
