// test_stencil DEVICE STATEMENTS IN OUT MODE...: runs a stencil from the float64 field u to the field out, which
// starts as -1. The constant beyond an edge is 0.5.
#include <kernsmith/kernsmith.hpp>

namespace ks = kernsmith;

int main(int argc, char** argv) {
  ks::StencilRules rules{.cval = "0.5"};
  for (int i = 5; i < argc; ++i) rules.mode.push_back(ks::parse_boundary(argv[i]));
  const ks::Array u = ks::load(argv[3], ks::Device(argv[1]));
  const ks::Array out = ks::full(u.shape(), -1, u.dtype(), u.device());
  ks::Stencil("const double* u, double* out", argv[2], rules)(u, out);
  ks::save(argv[4], out);
}
