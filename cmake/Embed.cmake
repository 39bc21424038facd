# Run as a script: writes OUTPUT, a C++ file that defines embedded_file() for the FILES under ROOT.
set(entries "")
foreach(path ${FILES})
  file(READ ${ROOT}/${path} text)
  # The padding that aligns a macro's backslashes would be scanned and hashed at every cache hit.
  string(REGEX REPLACE " +\\\\\n" " \\\\\n" text "${text}")
  string(APPEND entries "  if (path == \"${path}\") return R\"embedded(${text})embedded\"sv;\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"base/embedded.hpp\"

#include <stdexcept>
#include <string>

std::string_view kernsmith::embedded_file(std::string_view path) {
  using namespace std::string_view_literals;
${entries}  throw std::logic_error(\"no embedded file \" + std::string(path));
}
")
