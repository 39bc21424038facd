// test_convert INPUT OUTPUT [--dtype NAME] [--separator C] [--decimal C]; the output "-" prints the array.

#include <fmt/core.h>

#include <cstdio>
#include <kernsmith/error.hpp>
#include <string_view>

#include "base/text.hpp"
#include "io/formats.hpp"

namespace ks = kernsmith;

int main(int argc, char** argv) try {
  if (argc < 3 || argc % 2 == 0) return 2;
  ks::LoadOptions options;
  for (int i = 3; i < argc; i += 2) {
    const std::string_view option = argv[i];
    if (option == "--dtype") {
      options.dtype = ks::parse_dtype(argv[i + 1]);
    } else if (option == "--separator") {
      options.separator = argv[i + 1][0];
    } else if (option == "--decimal") {
      options.decimal = argv[i + 1][0];
    } else {
      return 2;
    }
  }
  const ks::io::HostArray array = ks::io::read_array(argv[1], options);
  if (std::string_view(argv[2]) == "-") {
    fmt::print("{} {}\n{}", name_of(array.dtype), ks::format_shape(array.shape), ks::io::format_table(array));
  } else {
    ks::io::write_array(argv[2], array);
  }
  return 0;
} catch (const ks::FileError& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
