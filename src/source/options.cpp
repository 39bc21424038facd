#include "source/options.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"
#include "source/token.hpp"

namespace kernsmith::source {
namespace {

// Entries may hold several options, as PyOpenCL's do; a path or a definition with blanks stays whole.
std::vector<std::string> separate(const std::vector<std::string>& entries) {
  std::vector<std::string> words;
  for (const std::string& entry : entries) {
    const std::string lines = replace_all(entry, " -", "\n-");
    for (const std::string_view piece : split(lines, "\n")) {
      const std::string_view word = trim(piece);
      const std::size_t blank = word.find(' ');
      const bool has_operand = word.starts_with('-') && blank < word.find_first_of("=/");
      if (!word.empty()) words.emplace_back(has_operand ? word.substr(0, blank) : word);
      if (has_operand) words.emplace_back(trim(word.substr(blank)));
    }
  }
  return words;
}

void add_option(CompilerOptions& options, const std::string& name, const std::string& value, const std::string& whole) {
  static const Words without_effect(
      "O O0 O1 O2 O3 w m64 c cubin ptx shared Xcompiler compiler-options ccbin compiler-bindir gencode generate-code "
      "code gpu-code expt-relaxed-constexpr expt-extended-lambda extended-lambda default-device "
      "device-as-default-execution-space Wno-deprecated-gpu-targets cl-kernel-arg-info");
  static const Words cuda(
      "maxrregcount lineinfo generate-line-info G device-debug ftz prec-div prec-sqrt restrict Xptxas ptxas-options "
      "extra-device-vectorization device-int128 diag-suppress diag-warn diag-error dopt");
  if (name == "I" || name == "include-path") {
    const bool quoted = value.size() > 1 && value.front() == '"' && value.back() == '"';
    options.include_dirs.push_back(quoted ? value.substr(1, value.size() - 2) : value);
  } else if (name == "D" || name == "define-macro") {
    const std::size_t equals = value.find('=');
    options.defines.emplace_back(value.substr(0, equals), equals == std::string::npos ? "1" : value.substr(equals + 1));
  } else if (name == "U" || name == "undefine-macro") {
    std::erase_if(options.defines, [&](const auto& define) { return define.first == value; });
  } else if (name == "use_fast_math" || name == "cl-fast-relaxed-math" || name == "ffast-math") {
    options.fast_math = true;
  } else if (name == "fmad" && (value == "true" || value == "false")) {
    options.contract = value == "true";
  } else if (name == "cl-single-precision-constant") {
    options.single_precision_literals = true;
  } else if (name == "std" && value.starts_with("c++")) {
    options.standard = value.starts_with("c++2") ? 20 : 17;
  } else if (name == "arch" || name == "gpu-architecture") {
    // The device names the architecture, except for the instructions that only sm_90a and its like have.
    if (value.starts_with("sm_") && value.ends_with('a')) options.cuda_only.push_back("--gpu-architecture=" + value);
  } else if (cuda(name)) {
    options.cuda_only.push_back(value.empty() ? whole : whole.substr(0, whole.find('=')) + "=" + value);
  } else if (without_effect(name)) {
    return;
  } else if (name.starts_with("cl-")) {
    options.opencl_only.push_back(whole);
  } else if (whole.size() > 1 && std::string_view("fmWg").find(whole[1]) != std::string_view::npos) {
    options.host_only.push_back(whole);
  } else {
    fail<ArgumentError>("the compiler option '{}' is not known to any back end", whole);
  }
}

}  // namespace

CompilerOptions parse_options(const ProgramOptions& program) {
  static const Words with_operand(
      "I D U include-path define-macro undefine-macro std arch gpu-architecture fmad ftz prec-div prec-sqrt "
      "maxrregcount Xptxas ptxas-options Xcompiler compiler-options ccbin compiler-bindir gencode generate-code code "
      "gpu-code diag-suppress diag-warn diag-error dopt");
  CompilerOptions options{.include_dirs = program.include_dirs,
                          .fast_math = program.fast_math,
                          .check = program.check || environment("KERNSMITH_TEST_CHECK") == "1",
                          .debug = program.debug,
                          .warns_of_unused_values = program.warns_of_unused_values};
  const std::vector<std::string> words = separate(program.options);
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const std::size_t start = word.find_first_not_of('-');
    if (start == 0 || start == std::string::npos) {
      fail<ArgumentError>("the compiler option '{}' is not a dash and a name", word);
    }
    const bool attached = word[1] == 'I' || word[1] == 'D' || word[1] == 'U';
    const std::size_t end = attached ? 2 : std::min(word.find('='), word.size());
    const std::string name = word.substr(start, end - start);
    std::string value = word.substr(std::min(end + !attached, word.size()));
    if (value.empty() && with_operand(name)) {
      if (++i == words.size()) fail<ArgumentError>("the compiler option '{}' needs a value", word);
      value = words[i];
    }
    add_option(options, name, value, word);
  }
  return options;
}

}  // namespace kernsmith::source
