#pragma once

#include <kernsmith/kernel.hpp>

#include "solvers/scattering/grid.hpp"
#include "solvers/scattering/packing.hpp"

namespace kernsmith::scattering {

/// Sets of parameters that are evaluated together. One that has a problem is left out from there on, and its results
/// mean nothing.
struct Batch {
  std::vector<Set> sets;
  std::vector<std::string> problems = std::vector<std::string>(sets.size());
};

/// One part's means over its mesh and over orientations, with a row for each set.
struct Means {
  std::vector<double> f2;
  std::vector<double> f1;                             ///< Only if it was asked for.
  std::vector<std::array<double, ks_totals>> totals;  ///< Divided by the weight.
};

/// Runs the kernels of a model's parts on one device, and keeps them, their rules of quadrature and their memory.
class Evaluator {
 public:
  Evaluator(const Composition& composition, const Device& device) : composition_(composition), device_(device) {}

  const Device& device() const { return device_; }

  /// In one launch, unless that would take too long. `radius_modes` is empty, or has one for each set.
  Means evaluate(const Part& part, Batch& batch, std::span<const int> radius_modes, bool with_amplitude,
                 const Grid& grid, const IntensityOptions& options);

 private:
  struct Ladder {
    int next_size = 0;
    std::vector<double> numbers;
    std::optional<View> view;
  };
  /// Memory on both sides of a copy, which only grows.
  struct Staging {
    void reserve(std::size_t bytes, const Device& device);

    std::optional<PinnedBuffer> host;
    std::optional<Buffer> there;
    std::optional<Buffer> direct;  ///< The host's side, where the device can reach it.
  };

  const Kernel& kernel_for(const Definition& model, const Form& form);
  const View& nodes_for(const Form& form, double phase);
  /// The views of its integers and its numbers.
  std::pair<View, View> upload(const Packing& packing, DType dtype);
  std::string explain_invalid(const Part& part, const Set& set) const;

  const Composition& composition_;
  Device device_;
  std::map<std::tuple<const Definition*, DType, bool>, Kernel> kernels_;
  std::map<std::pair<DType, int>, Ladder> ladders_;
  Staging input_;
  Staging output_;
};

}  // namespace kernsmith::scattering
