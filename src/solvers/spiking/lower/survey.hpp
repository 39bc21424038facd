#pragma once

#include <kernsmith/solvers/spiking/model.hpp>

namespace kernsmith::spiking {

enum class ClockRole { None, Step, Time };

/// How the operators use one storage.
struct Usage {
  std::vector<std::size_t> readers;       ///< Operators, once for each use.
  std::vector<std::size_t> incrementers;  ///< Likewise.
  double elements_read = 0;               ///< By operators and probes.
  bool is_probed = false;
  bool is_any_set = false;
  bool is_all_set = false;
  bool has_linear_writers = true;  ///< Whatever sets or increments it can be written as weighted sums.
  bool is_updated = false;
  bool is_learned = false;   ///< A learning rule updates it.
  bool is_filtered = false;  ///< One LinearFilter updates all of it, as its output.
  bool has_spikes = false;
  ClockRole clock = ClockRole::None;  ///< If a Clock writes it, and nothing else.
};

/// One for each storage.
std::vector<Usage> survey(const Model& model);

}  // namespace kernsmith::spiking
