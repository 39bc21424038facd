#include "fuzz/readers.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "base/errors.hpp"
#include "base/files.hpp"

namespace kernsmith::fuzz {

std::vector<Reader> all_readers() {
  std::vector<Reader> all = core_readers();
  for (Reader& reader : solver_readers()) all.push_back(std::move(reader));
  return all;
}

std::string refusal_of(const Reader& reader, const std::string& input) {
  try {
    reader.read(input);
    return {};
  } catch (const Error& error) {
    const std::string message = error.what();
    bool is_useful = message.size() >= 8;
    for (const char* internal : {"basic_string", "bad_alloc", "_M_", "json.exception"})
      is_useful &= message.find(internal) == std::string::npos || input.find(internal) != std::string::npos;
    if (!is_useful) fail<std::logic_error>("this message does not name a cause: '{}'", message);
    return message;
  }
}

std::string file_with(std::string_view bytes) {
  static const Descriptor file(memfd_create("input", MFD_CLOEXEC));
  if (ftruncate(file.get(), 0) != 0 || lseek(file.get(), 0, SEEK_SET) != 0 || !write_all(file.get(), bytes))
    throw std::runtime_error("cannot write a file in memory");
  return fmt::format("/proc/self/fd/{}", file.get());
}

std::string project_file(std::string_view path) { return read_file(fmt::format("{}/{}", KERNSMITH_ROOT, path)); }

}  // namespace kernsmith::fuzz
