#include <algorithm>

#include "base/errors.hpp"
#include "source/translation.hpp"

namespace kernsmith::source {
namespace {

// By the file's name, with any template suffix after ".cl" or ".cu"; else by how the text marks its kernels.
Language detect_language(const std::string& name, const std::string& text) {
  const std::string base = name.substr(name.find_last_of('/') + 1) + ".";
  if (base.find(".cl.") != std::string::npos) return Language::OpenCL;
  if (base.find(".cu.") != std::string::npos || text.find("kernel") == std::string::npos) return Language::Cuda;
  const Tokens tokens = tokenize(text);
  bool opencl = false;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i] == "__global__") return Language::Cuda;
    opencl |=
        tokens[i] == "__kernel" || matches(tokens, i, "kernel void") || matches(tokens, i, "kernel __attribute__");
  }
  return opencl ? Language::OpenCL : Language::Cuda;
}

Rendered as_written(const SourceFile& file) {
  Rendered rendered{.text = file.text, .files = {file.name}};
  const auto count =
      std::count(file.text.begin(), file.text.end(), '\n') + (!file.text.empty() && !file.text.ends_with('\n'));
  for (int line = 1; line <= count; ++line) rendered.lines.push_back({0, line});
  return rendered;
}

}  // namespace

bool is_name(const std::string& name) {
  const Tokens tokens = name.find('/') == std::string::npos ? tokenize(name) : Tokens();
  return tokens.size() == 1 && tokens[0].is_identifier() && tokens[0] == name;
}

Input prepare(const SourceFile& file, const ProgramOptions& options, SourceFiles& files) {
  Input input{.precision = options.precision, .options = parse_options(options)};
  for (const auto& [name, value] : options.values) {
    if (!is_name(name)) fail<ArgumentError>("the value '{}' needs a name of letters, digits and underscores", name);
  }
  const auto find = [&](const std::string& name, const std::string& from) {
    return files.find(name, from, input.options.include_dirs);
  };
  input.rendered = options.is_template ? render(file, options.values, find) : as_written(file);
  input.language = options.language ? *options.language : detect_language(file.name, input.rendered.text);
  for (const auto& [name, value] : options.values) {
    if (!input.rendered.used.contains(name)) input.macros.emplace_back(name, macro_text(name, value));
  }
  return input;
}

}  // namespace kernsmith::source
