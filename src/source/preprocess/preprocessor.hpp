#pragma once

#include "source/preprocess/macros.hpp"
#include "source/source_files.hpp"

namespace kernsmith::source {

/// The C preprocessor. kernsmith runs its own, so that rewrites see the code that the compiler will see, and so that
/// a cache key covers the headers without a compiler being loaded.
class Preprocessor {
 public:
  Preprocessor(SourceFiles& files, std::vector<std::string> search_path, const MacroTable& standard);

  /// Defines the macros in `lines`, written without "#define".
  void predefine(std::string_view lines);
  /// Defines a macro that the source's own #define and #undef leave alone.
  void pin(const std::string& name, std::string_view text);

  /// The tokens of `main` with its includes, conditionals and macros resolved. Throws CompileError.
  Tokens run(const Rendered& main);

  Macros& macros() { return macros_; }
  /// The C++ and toolkit headers that were included, in order. Their text is left to the compiler.
  const std::vector<std::string>& library_headers() const { return library_headers_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  struct Conditional {
    Token opening;
    bool taken;  ///< One of its branches was live, or none may be.
    bool live;
    bool has_else = false;
  };
  struct File {
    const std::string* path;
    Tokens tokens;
    std::vector<Conditional> conditionals;
  };
  struct HeaderName {
    std::string name;
    bool quoted = false;
  };

  void process(File file);
  bool conditional(File& file, Range line);
  bool condition(const File& file, Range line);
  void directive(File& file, Range line);
  HeaderName header_name(const Tokens& tokens, Range range, const Token& where);
  std::optional<SourceFile> find(const HeaderName& header, const File& from);
  void include(const File& from, Range line);
  void pragma(const File& file, Range line);
  void renumber(File& file, Range line);

  SourceFiles& files_;
  std::vector<std::string> search_path_;
  Macros macros_;
  Names pinned_;
  std::set<std::string> once_;
  std::vector<std::string> library_headers_;
  std::vector<std::string> warnings_;
  Tokens pending_;
  Tokens output_;
  int depth_ = 0;
  int includes_ = 0;
  std::size_t tokens_read_ = 0;
  std::size_t bytes_included_ = 0;
};

/// Reads every header that `text` names with #include, on any branch, and those that they name.
void gather_headers(SourceFiles& files, const SourceFile& file, const std::vector<std::string>& search_path);

}  // namespace kernsmith::source
