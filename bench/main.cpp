// One group of benchmarks on one device, as lines of JSON. run.py knows which devices suit each group.
#include <cstdlib>
#include <map>

#include "base/files.hpp"
#include "measure.hpp"

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(const ks::Device&)> groups{{"launches", bench::launch_and_upload},
                                                                  {"compile", bench::compile_and_load},
                                                                  {"loops", bench::cpu_kernels},
                                                                  {"blur", bench::blur},
                                                                  {"arrays", bench::arrays},
                                                                  {"plans", bench::plans},
                                                                  {"ragged", bench::ragged},
                                                                  {"tuner", bench::tuner},
                                                                  {"checker", bench::checker},
                                                                  {"snp", bench::snp}};
  std::vector<std::string> words(argv + 1, argv + argc);
  const bool is_long = std::erase(words, "--long") > 0;
  if (words.size() != 2 || !groups.contains(words[0])) {
    fmt::print(stderr, "usage: kernsmith_bench GROUP DEVICE [--long]\ngroups:");
    for (const auto& group : groups) fmt::print(stderr, " {}", group.first);
    fmt::print(stderr, "\n");
    return 2;
  }
  bench::request() = {words[0], words[1], is_long};
  const ks::TemporaryFolder cache;
  setenv("KERNSMITH_CACHE_DIR", cache.path().c_str(), 1);
  try {
    const ks::Device device(words[1]);
    bench::request().device = device.id();
    groups.at(words[0])(device);
  } catch (const std::exception& error) {
    bench::report({.work = "The rest of the group", .error = error.what()});
    return 1;
  }
  return 0;
}
