// Works out the scattering of polydisperse cylinders, and fits their radius back to it.
#include <cmath>
#include <iostream>
#include <kernsmith/solvers/scattering.hpp>

namespace sas = kernsmith::scattering;

int main() {
  const sas::Model model("cylinder");
  sas::Data data;
  for (int i = 0; i < 100; ++i) data.points.q.push_back(0.003 * std::pow(1.05, i));
  data.points.dq = {0.001};

  kernsmith::Values values{{"radius", 25}, {"radius_pd", 0.1}, {"radius_pd_n", 35}};
  data.intensity = model.intensity(data.points, values);
  for (const double intensity : data.intensity) data.uncertainty.push_back(0.02 * intensity);

  values["radius"] = 20;
  const sas::FitResult result = sas::fit(model, data, {.parameters = values, .free = {{"radius", {5, 50}}, {"scale"}}});
  std::cout << result.table();
}
