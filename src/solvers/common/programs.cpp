#include "solvers/common/programs.hpp"

#include <algorithm>
#include <list>
#include <mutex>

#include "base/embedded.hpp"
#include "base/errors.hpp"

namespace kernsmith::solvers {

std::string source_files(const std::vector<std::string>& paths) {
  std::string source;
  for (const std::string& path : paths) {
    const std::string_view text =
        path.starts_with("base/") ? embedded_file(path) : embedded_file("solvers/" + path, solver_files());
    source += fmt::format("#line 1 \"<kernsmith>/{}\"\n{}", path, text);
  }
  return source;
}

Program kept_program(const std::string& source, const std::string& name) {
  constexpr std::size_t most = 256;
  static std::mutex mutex;
  static auto& programs = *new std::list<Program>;
  const std::scoped_lock lock(mutex);
  const auto found = std::ranges::find(programs, source, &Program::source);
  if (found != programs.end()) {
    programs.splice(programs.begin(), programs, found);
  } else {
    programs.emplace_front(source, ProgramOptions{.language = Language::Cuda, .name = name, .is_template = false});
    if (programs.size() > most) programs.pop_back();
  }
  return programs.front();
}

}  // namespace kernsmith::solvers
