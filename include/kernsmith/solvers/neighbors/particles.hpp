#pragma once

#include <kernsmith/array.hpp>
#include <kernsmith/load_options.hpp>

namespace kernsmith::neighbors {

/// Particles from a file.
struct Particles {
  struct Set {
    std::string name;
    std::int64_t size = 0;
  };

  Array points;
  std::optional<Array> h;
  /// Of PySPH's output: the sets, in the order in which `points` holds them.
  std::vector<Set> sets;
};

struct ParticleOptions {
  /// What the columns are: x, y, z, h, or - to pass over one. By default a table's header says so, and without a header
  /// all of up to three columns are coordinates.
  std::vector<std::string> columns = {};
  LoadOptions load = {};  ///< Its `dtype` converts any file, with rounding.
};

/// Reads a .npy, a text table, or PySPH's .npz output, of which "FILE.npz:fluid,wall" picks sets. Nothing in a file is
/// run: of PySPH's pickles, only plain data is understood. Throws FileError.
Particles load(const std::string& path, const Device& device = Device::best(), const ParticleOptions& options = {});

}  // namespace kernsmith::neighbors
