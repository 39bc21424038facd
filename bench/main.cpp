// kernsmith_bench [GROUP]...: each figure beside its baseline, from the same run.
#include <cstdlib>

#include "base/files.hpp"
#include "measure.hpp"

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const ks::TemporaryFolder cache;
  setenv("KERNSMITH_CACHE_DIR", cache.path().c_str(), 1);
  const std::vector<std::string> chosen(argv + 1, argv + argc);
  const std::pair<std::string, void (*)()> groups[] = {{"cuda", bench::launch_and_upload},
                                                       {"compile", bench::compile_and_load},
                                                       {"cpu", bench::cpu_kernels},
                                                       {"blur", bench::blur},
                                                       {"arrays", bench::arrays_on_gpus},
                                                       {"cpu-arrays", bench::arrays_on_cpu},
                                                       {"plans", bench::plans},
                                                       {"ragged", bench::ragged},
                                                       {"tuner", bench::tuner},
                                                       {"checker", bench::checker},
                                                       {"snp", bench::snp}};
  int status = 0;
  for (const ks::DeviceInfo& device : ks::Device::list())
    fmt::print("{}: {}, {} compute units, {}\n", device.id, device.name, device.compute_units, device.driver);
  for (const auto& [name, run] : groups) {
    if (!chosen.empty() && std::count(chosen.begin(), chosen.end(), name) == 0) continue;
    fmt::print("\n== {}\n", name);
    try {
      run();
    } catch (const ks::DeviceError& error) {
      fmt::print("skipped: {}\n", error.what());
    } catch (const std::exception& error) {
      fmt::print("FAILED: {}\n", error.what());
      status = 1;
    }
  }
  return status;
}
