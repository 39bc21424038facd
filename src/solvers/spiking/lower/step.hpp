#pragma once

#include <string>

#include "solvers/spiking/lower/jobs.hpp"
#include "solvers/spiking/lower/survey.hpp"

namespace kernsmith::spiking {

/// What the lowering knows of a device.
struct Target {
  DType dtype = DType::Float32;
  bool has_teams = false;  ///< 32 threads take a record, as on a GPU.
  bool has_float64 = true;
  bool optimizes = true;

  /// The most elements in a record.
  int piece() const { return has_teams ? 128 : 256; }
};

/// One launch, or the host's turn.
struct Batch {
  Worker worker;
  std::string label;
  std::size_t first_word = 0;  ///< In `Step::records`.
  int teams = 0;
  int singles = 0;
  Work work = {};
  std::vector<std::size_t> calls = {};
};

/// An operator whose results the host works out ahead, for a place in each step's row of feeds.
struct Feed {
  std::size_t operation;
  int offset;
};

/// A HostStep that runs within the step. The outbox has those of its inputs that are neither constant nor the clock.
struct HostCall {
  std::size_t operation;
  Range outbox;
  Range inbox;
};

/// The probes with one period, whose samples lie side by side in a row.
struct SampleGroup {
  double every = 1;
  int slot = 0;
  int width = 0;
  std::vector<std::size_t> probes = {};
};

/// A slot that holds where the current row of a Playback's table starts.
struct Rotation {
  double steps_per_row;
  std::int64_t rows;
  std::int64_t row_stride;

  auto operator<=>(const Rotation&) const = default;
};

/// Where a model's variables lie.
struct Homes {
  std::vector<Address> addresses;  ///< By storage.
  Address end = 0;                 ///< They come first in the arena, after its 0 and 1.
  /// For running totals and the state of precise filters: by storage, where the part lies that single precision lacks.
  std::map<std::int64_t, Address> lows;
  /// The past inputs of each FirFilter, by its position among the operators.
  std::map<std::size_t, Range> histories;
};

/// A model's step as launches.
struct Step {
  Homes homes;
  std::vector<Usage> usages;
  std::vector<int> records;
  std::vector<Batch> batches;
  /// After a watched step, this writes the variables that were folded away to their homes.
  Batch witness;

  int slots = 0;
  std::vector<Feed> feeds;
  int feed_slot = 0;
  int feed_width = 0;
  std::vector<SampleGroup> groups;
  std::map<Rotation, int> rotations;
  std::vector<HostCall> calls;
  Range outboxes;
  Range inboxes;
};

/// Fills `tables`, which must be new.
Step lower_model(const Model& model, const Target& target, Tables& tables);

}  // namespace kernsmith::spiking
