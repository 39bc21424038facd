#include "array/snippets/snippet.hpp"
#include "base/errors.hpp"

namespace kernsmith {
namespace {

// Inside a loop, `continue` ends one element as `return` does.
Program write_program(const detail::Snippet& snippet, Language language) {
  if (snippet.has_parameter("i"))
    fail<ArgumentError>("{}: a parameter cannot be named 'i', which is the index", snippet.name());
  const bool cuda = language == Language::Cuda;
  return snippet.program(
      fmt::format("{}{} void {}({}{} ks_count) {{\n  {} {}\n  do {{{};\n  }} while (0);\n}}\n", snippet.head(),
                  cuda ? "__global__" : "__kernel", snippet.name(), (snippet.declarations(false) + ", ").substr(2),
                  cuda ? "long long" : "long",
                  snippet.offer("i", cuda ? "(long long)blockIdx.x * blockDim.x + threadIdx.x" : "get_global_id(0)"),
                  snippet.offer("n", "ks_count"), snippet.text(0)));
}

}  // namespace

Elementwise::Elementwise(const std::string& parameters, const std::string& statements, const SnippetOptions& options)
    : snippet_(std::make_shared<detail::Snippet>(
          "elementwise", parameters, std::vector<detail::Snippet::Piece>{{"statements", statements}}, options)),
      program_(write_program(*snippet_, options.language)) {}

void Elementwise::launch(std::span<const Argument> arguments, std::optional<std::int64_t> count) const {
  const Kernel kernel = program_.kernel(snippet_->name(), snippet_->check_arguments(arguments));
  const std::int64_t n = snippet_->count_elements(kernel.parameters(), arguments, count);
  std::vector<Argument> all(arguments.begin(), arguments.end());
  all.emplace_back(n);
  kernel.launch({.threads = n}, all);
}

}  // namespace kernsmith
