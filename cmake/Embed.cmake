# Run as a script: writes OUTPUT, a C++ file that defines FUNCTION, which lists the FILES under ROOT with their texts.
set(entries "")
foreach(path ${FILES})
  file(READ ${ROOT}/${path} text)
  # The padding that aligns a macro's backslashes would be scanned and hashed at every cache hit.
  string(REGEX REPLACE " +\\\\\n" " \\\\\n" text "${text}")
  string(APPEND entries "    {\"${path}\"sv, R\"embedded(${text})embedded\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"base/embedded.hpp\"

std::span<const kernsmith::EmbeddedFile> kernsmith::${FUNCTION}() {
  using namespace std::string_view_literals;
  static constexpr EmbeddedFile files[] = {
${entries}  };
  return files;
}
")
