// libFuzzer's entry points: `fuzz_readers --reader=NAME FOLDER` adds to the inputs in FOLDER, and
// `fuzz_readers --reader=NAME FILE` runs one again. libFuzzer ignores flags with two dashes.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "fuzz/readers.hpp"

namespace kernsmith::fuzz {
namespace {

Reader chosen;

// Returns the flag that names the dictionary.
std::string write_seeds(const std::string& folder) {
  for (std::size_t i = 0; i < chosen.seeds.size(); ++i)
    write_file(fmt::format("{}/seed-{}", folder, i), chosen.seeds[i]);
  std::string dictionary;
  for (const std::string_view word : split(chosen.words, " ")) {
    dictionary += '"';
    for (const unsigned char byte : word) dictionary += fmt::format("\\x{:02x}", byte);
    dictionary += "\"\n";
  }
  write_file(folder + ".words", dictionary + "\"\\x0a\"\n");
  return "-dict=" + folder + ".words";
}

void start(int& count, char**& arguments) {
  static std::vector<char*> words(arguments, arguments + count);
  for (const Reader& reader : all_readers()) {
    if (count == 1) fmt::print("{}\n", reader.name);
    if (count > 1 && words[1] == fmt::format("--reader={}", reader.name)) chosen = reader;
  }
  if (count == 1) std::exit(0);
  if (chosen.read == nullptr) fail<ArgumentError>("start with --reader=NAME; with no arguments, the names are listed");
  set_warning_handler([](const std::string&) {});
  if (!std::filesystem::is_directory(words.back())) return;
  static std::string flag = write_seeds(words.back());
  words.insert(words.end(), {flag.data(), nullptr});
  ++count, arguments = words.data();
}

}  // namespace
}  // namespace kernsmith::fuzz

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  kernsmith::fuzz::start(*count, *arguments);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  kernsmith::fuzz::refusal_of(kernsmith::fuzz::chosen, {bytes, size});
  return 0;
}
