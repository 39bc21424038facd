#pragma once

#include <kernsmith/program.hpp>

#include "solvers/scattering/definition.hpp"

namespace kernsmith::scattering {

/// All that a model's kernel is compiled for.
struct Form {
  Form(const Definition& model, const Device& device, DType type, bool two_d);

  DType dtype;
  bool is_2d;
  bool averages;  ///< Over orientations.
  double cost;    ///< Of one evaluation, where a sphere's is 1.
  int block;
  int lanes;
  int smallest_rule;
  int sectors;  ///< How many copies of the longitudes that are integrated make a full turn.
};

/// The model's text within the kernel ks_scatter.
Program make_program(const Definition& model, const Form& form);

/// The parameters that have a table in the mesh: the sizes, but for a prism's length.
std::vector<std::size_t> mesh_sizes(const Definition& model);

}  // namespace kernsmith::scattering
