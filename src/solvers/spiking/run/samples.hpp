#pragma once

#include <cmath>
#include <kernsmith/array.hpp>
#include <mutex>

#include "solvers/spiking/lower/step.hpp"

namespace kernsmith::spiking {

inline bool is_due(const SampleGroup& group, std::int64_t step) {
  return group.every == 1 || std::fmod(double(step), group.every) < 1;
}

/// What the probes have gathered, on the host. Safe from several threads.
class Samples {
 public:
  Samples(const Model& model, DType dtype) : model_(model), dtype_(dtype), lists_(model.probes().size()) {}

  void append(const SampleGroup& group, const std::byte* rows, std::int64_t count);
  /// Throws ArgumentError if there is no such probe.
  Array get(std::size_t probe, bool forgets);
  void clear();

 private:
  struct List {
    std::vector<std::byte> bytes;
    std::int64_t count = 0;
  };

  const Model& model_;
  DType dtype_;
  std::mutex mutex_;
  std::vector<List> lists_;
};

}  // namespace kernsmith::spiking
