#pragma once

#include <string>
#include <string_view>
#include <vector>

/// The project's own readers, each behind one function of bytes. libFuzzer drives them, and so do the unit tests.
namespace kernsmith::fuzz {

struct Reader {
  std::string_view name;
  /// Throws Error for what it refuses. Where the format has a checksum, this adds it.
  void (*read)(const std::string& input);
  /// Inputs that it accepts.
  std::vector<std::string> seeds;
  /// Of its language, with blanks between them.
  std::string_view words = {};
};

std::vector<Reader> core_readers();
std::vector<Reader> solver_readers();
std::vector<Reader> all_readers();

/// The message with which the reader refuses `input`, or nothing. Any exception that comes out is a fault.
std::string refusal_of(const Reader& reader, const std::string& input);

/// The path of a file in memory, which holds `bytes` until the next call.
std::string file_with(std::string_view bytes);

/// The content of a file of the repository.
std::string project_file(std::string_view path);

}  // namespace kernsmith::fuzz
