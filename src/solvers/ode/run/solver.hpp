#pragma once

#include <kernsmith/kernel.hpp>

#include "solvers/ode/code/code.hpp"
#include "solvers/ode/run/job.hpp"

namespace kernsmith::ode {

/// The arrays of a Result, in the order of `Batch::arrays`.
enum Part : std::size_t { Values, Statuses, Steps, Inputs, Distances, Summaries, part_count };

constexpr std::size_t status_count = 8;

/// Runs that are done, on the device.
struct Batch {
  std::int64_t first = 0;
  std::int64_t count = 0;
  std::array<std::optional<Array>, part_count> arrays = {};
  std::array<std::int64_t, status_count> counts = {};
  std::vector<double> moments = {};  ///< Chunks by cells by count, mean, summed squares, min and max.
  std::vector<double> samples = {};  ///< The cells of each sampled run that did not fail.
};

/// Does batches of one job on one device.
class Solver {
 public:
  Solver(const Job& job, const Code& code, const Device& device);

  /// `report` is called between launches with the runs that have ended.
  Batch solve(std::int64_t first, std::int64_t count, const std::function<void(std::int64_t)>& report);

  /// As many runs as keep the device busy and fit its memory.
  std::int64_t full_batch() const;

 private:
  Array reals(const Shape& shape) const { return empty(shape, job_.options.dtype, device_); }
  Array upload(const std::vector<double>& numbers) const;
  Kernel helper(std::string_view name) const;
  const Kernel& stepper(bool is_stiff);
  Array fill_inputs(std::int64_t first, std::int64_t count) const;
  void integrate(Batch& batch, const Array& inputs, const std::function<void(std::int64_t)>& report);
  void reduce(Batch& batch) const;
  void sample(Batch& batch) const;

  const Job& job_;
  const Code& code_;
  Device device_;
  int block_, stride_;
  Array times_;
  std::array<std::optional<Kernel>, 2> steppers_;
};

}  // namespace kernsmith::ode
