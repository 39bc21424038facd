#pragma once

#include <kernsmith/solvers/neurons/network.hpp>

namespace kernsmith::neurons {

/// The monitors among `parts` as SVG, up to the time `end`. Throws ArgumentError if there are none.
std::string plot_monitors(const std::vector<Part>& parts, double end, const std::string& title);

}  // namespace kernsmith::neurons
