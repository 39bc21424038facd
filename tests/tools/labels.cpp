// test_labels NAME: runs a plan of one fill on cpu, in a section of that name.
#include <kernsmith/kernsmith.hpp>

int main(int argc, char** argv) {
  const kernsmith::Device device("cpu");
  const kernsmith::Array x = kernsmith::empty({4}, kernsmith::DType::Int32, device);
  const kernsmith::Plan plan(device);
  plan.record([&] { device.queue().fill(x, 1); });
  const kernsmith::Section section(argc > 1 ? argv[1] : "");
  plan.run();
}
