// A library that keeps a kernel in a static object, and is then closed.
#include <kernsmith/kernsmith.hpp>

namespace ks = kernsmith;

extern "C" int run(const char* id) {
  const ks::Device device(id);
  static const ks::Kernel kernel = ks::Program("__global__ void k(int* x) { atomicAdd(x, 1); }").kernel("k", device);
  static const ks::Array x = ks::empty({1}, ks::DType::Int32, device);
  device.queue().fill(x, 0);
  kernel({.threads = 5000}, x);
  return x.to_vector<int>()[0];
}
