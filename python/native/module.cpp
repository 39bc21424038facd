#include "base/files.hpp"
#include "calls.hpp"

NB_MODULE(_core, module) {
  using namespace kernsmith::python;
  // Handles may be static or leaked, as in C++.
  nb::set_leak_warnings(false);
  connect_errors();
  module.doc() = "The compiled half of kernsmith. Its public names are those that the package itself has.";
  module.attr("version") = std::string(kernsmith::version());
  module.def("write_file",
             released([](const std::string& path, const std::string& text) { kernsmith::write_file(path, text); }));
  bind_devices(module);
  bind_array(module);
  bind_exchange(module);
  bind_textures(module);
  bind_programs(module);
  bind_snippets(module);
  bind_plans(module);
  bind_profiler(module);
  bind_tuner(module);
  bind_scattering(module);
  bind_spiking(module);
  bind_ode(module);
  bind_neurons(module);
  bind_neighbors(module);
  bind_imaging(module);
  bind_matching(module);
  bind_linalg(module);
  bind_stats(module);
  bind_snp(module);
}
