#include "array/snippets/snippet.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "runtime/layout.hpp"
#include "source/declaration.hpp"
#include "source/dialect/dialects.hpp"
#include "source/statement.hpp"

namespace kernsmith::detail {
namespace {

using source::Range;
using source::Tokens;

// Stands between the pieces while they are preprocessed together.
constexpr std::string_view divider = "ks_next_piece";

std::string titled(const std::string& name, std::string_view title, const std::string& text) {
  return fmt::format("\n#line 1 \"<{}.{}>\"\n{}\n#line 1 \"<{}>\"\n", name, title, text, name);
}

bool is_step(const source::Token& token) { return token == "++" || token == "--"; }

// Whether `place` is in a loop with a counter of its own named i.
bool hides_index(const Tokens& tokens, std::size_t place) {
  for (std::size_t start = 0; start < place; ++start) {
    if (!matches(tokens, start, "for (")) continue;
    std::size_t name = start + 2;
    while (at(tokens, name + 1).is_identifier()) ++name;
    Tokens ended = tokens;
    ended.push_back({.text = ";"});
    if (name > start + 2 && at(tokens, name) == "i" && place < parse_statement(ended, start).range.end) return true;
  }
  return false;
}

ProgramOptions program_options(const SnippetOptions& options, const std::string& name) {
  return {.values = options.values,
          .include_dirs = options.include_dirs,
          .options = options.options,
          .fast_math = options.fast_math,
          .language = options.language,
          .name = "<" + name + ">",
          .check = options.check,
          .debug = options.debug};
}

}  // namespace

Snippet::Snippet(std::string_view kind, const std::string& parameters, std::vector<Piece> pieces,
                 const SnippetOptions& options)
    : name_(options.name.empty() ? std::string(kind) : options.name),
      written_parameters_(parameters),
      pieces_(std::move(pieces)),
      options_(options),
      files_(std::make_unique<source::SourceFiles>()) {
  if (!source::is_name(name_))
    fail<ArgumentError>("'{}' cannot be a kernel's name, which has letters, digits and underscores", name_);
  if (options.language == Language::OpenCL && kind != "elementwise")
    fail<UnsupportedError>("a {} is written in CUDA C, not in OpenCL C", kind);
  std::string all =
      titled(name_, "preamble", options.preamble).append(divider) + titled(name_, "parameters", parameters);
  for (std::size_t piece = 0; piece < pieces_.size(); ++piece) all.append(divider) += text(piece);
  const ProgramOptions given = program_options(options, name_);
  const source::Input input = source::prepare({given.name, normalize_text(all)}, given, *files_);
  for (source::Token& token : source::read_program(input, *files_, {}, "").code) {
    if (token == divider) {
      tokens_.emplace_back();
    } else if (!tokens_.empty()) {
      tokens_.back().push_back(std::move(token));
    }
  }
  if (tokens_.size() != pieces_.size() + 1)
    fail<CompileError>("{}: a comment, an #if or a macro's brackets run on past the end of their piece of code", name_);
  for (const Tokens& tokens : tokens_) {
    for (std::size_t i = 0; i < tokens.size(); i = is_opening(tokens[i]) ? closing(tokens, i) + 1 : i + 1) {
      if (tokens[i] == ")" || tokens[i] == "]" || tokens[i] == "}")
        reject(tokens[i], fmt::format("this {} closes nothing", tokens[i].text));
    }
  }
  read_parameters();
}

void Snippet::read_parameters() {
  const Tokens& tokens = tokens_[0];
  for (const Range range : split_at_commas(tokens, {0, tokens.size()}, true)) {
    if (range.empty()) continue;
    const source::Variables variables = parse_variables(tokens, range);
    const source::Declarator& declarator = variables.declarators.at(0);
    if (declarator.name == source::nowhere)
      reject(tokens[range.begin], "a parameter needs a type and a name, as in 'const float* x'");
    Parameter parameter{.name = tokens[declarator.name].text,
                        .before = spell(tokens, {range.begin, declarator.name}),
                        .after = spell(tokens, {declarator.name + 1, range.end}),
                        .is_pointer = declarator.pointers > 0 || declarator.is_array};
    for (std::size_t i = variables.specifiers.begin; i < variables.specifiers.end; ++i) {
      if (!is_qualifier(tokens[i])) parameter.element += tokens[i].text + " ";
    }
    const bool has_space = contains(tokens, range, "__global") || contains(tokens, range, "__constant") ||
                           contains(tokens, range, "__local");
    if (options_.language == Language::OpenCL && parameter.is_pointer && !has_space)
      parameter.before.insert(0, "__global ");
    Uses& uses = uses_.emplace_back();
    for (const Tokens& code : std::span(tokens_).subspan(1)) {
      for (const std::size_t use : uses_of(code, parameter.name)) {
        (matches(code, use + 1, "[ i ]") && !hides_index(code, use) ? uses.at_index : uses.elsewhere) = true;
        uses.writes |= at(code, use + 1) == "[" && is_written(code, use, closing(code, use + 1) + 1);
      }
    }
    parameters_.push_back(std::move(parameter));
  }
}

bool Snippet::has_parameter(std::string_view name) const {
  return std::any_of(parameters_.begin(), parameters_.end(), [&](const Parameter& each) { return each.name == name; });
}

// The parameters are there as written, so that the values in them count as used.
std::string Snippet::head() const {
  return titled(name_, "preamble", options_.preamble) +
         "#define KS_NOTHING(...)\n#define KS_READ_ONCE(...) KS_NOTHING(__VA_ARGS__)\nKS_READ_ONCE(" +
         replace_all(written_parameters_, "#line", "//") + "\n)\n";
}

std::string Snippet::text(std::size_t piece) const { return titled(name_, pieces_[piece].title, pieces_[piece].text); }

std::string Snippet::declarations(bool renamed) const {
  std::string text;
  for (const Parameter& each : parameters_)
    text += fmt::format(", {} {}{}{}", each.before, renamed ? source::renaming_prefix : "", each.name, each.after);
  return text;
}

std::string Snippet::offer(std::string_view name, std::string_view value) const {
  const char* type = options_.language == Language::OpenCL ? "long" : "long long";
  return has_parameter(name) ? "" : fmt::format("const {} {} = {};", type, name, value);
}

Program Snippet::program(std::string source) const {
  return Program(std::move(source), program_options(options_, name_));
}

Device Snippet::check_arguments(std::span<const Argument> arguments) const {
  if (arguments.size() == parameters_.size()) return device_of(arguments);
  std::vector<std::string> names;
  names.reserve(parameters_.size());
  for (const Parameter& parameter : parameters_) names.push_back(parameter.name);
  fail<ArgumentError>("cannot launch '{}': it takes {} arguments ({}), and got {}", name_, names.size(),
                      join(names, ", "), arguments.size());
}

std::int64_t Snippet::count_elements(std::span<const kernsmith::Parameter> signature,
                                     std::span<const Argument> arguments, std::optional<std::int64_t> count) const {
  if (count && *count < 0) fail<ArgumentError>("cannot launch '{}' for {} elements", name_, *count);
  const auto is_array = [&](std::size_t i) { return arguments[i].kind() == Argument::Kind::View; };
  const auto size = [&](std::size_t i) { return elements_in(arguments[i].as_view(), signature[i]); };
  const auto is_plain = [&](std::size_t i) { return uses_[i].at_index && !uses_[i].elsewhere; };
  std::optional<std::size_t> leader;
  for (std::size_t i = arguments.size(); i-- > 0 && !count;) {
    if (is_array(i) && (!leader || is_plain(i) || !is_plain(*leader))) leader = i;
  }
  if (!count && !leader) fail<ArgumentError>("cannot launch '{}': without an array it needs a count", name_);
  const std::int64_t n = count ? *count : size(*leader);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!is_array(i) || !uses_[i].at_index || size(i) == n || (size(i) > n && (count || !is_plain(i)))) continue;
    fail<ArgumentError>("cannot launch '{}': '{}' has {} elements, and {} {}", name_, parameters_[i].name, size(i),
                        count ? "the count is" : "'" + parameters_[*leader].name + "' has", n);
  }
  for (std::size_t a = 0; a < arguments.size(); ++a) {
    for (std::size_t b = 0; b < arguments.size() && is_array(a) && uses_[a].writes; ++b) {
      if (a == b || !is_array(b) || !may_overlap(arguments[a].as_view(), arguments[b].as_view())) continue;
      if (is_plain(a) && is_plain(b) && start_together(arguments[a].as_view(), arguments[b].as_view()) &&
          signature[a].size == signature[b].size)
        continue;
      fail<ArgumentError>(
          "cannot launch '{}': '{}' is written, and shares memory with '{}' at other positions; pass a copy", name_,
          parameters_[a].name, parameters_[b].name);
    }
  }
  return n;
}

std::vector<std::size_t> uses_of(const Tokens& tokens, const std::string& name) {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const source::Token& before = at(tokens, i - 1);
    if (tokens[i] == name && before != "." && before != "->" && before != "::") places.push_back(i);
  }
  return places;
}

bool is_written(const Tokens& tokens, std::size_t name, std::size_t end) {
  while (at(tokens, end) == "." && at(tokens, end + 2) != "(") end += 2;
  const bool gives_address =
      at(tokens, name - 1) == "&" && at(tokens, name - 2) == "(" && at(tokens, name - 3).text.starts_with("atomic");
  return is_assignment(at(tokens, end)) || is_step(at(tokens, end)) || is_step(at(tokens, name - 1)) || gives_address;
}

const source::Token* find_change(const Tokens& tokens, Range range) {
  for (std::size_t i = range.begin; i < range.end; ++i) {
    if (is_assignment(tokens[i]) || is_step(tokens[i]) ||
        (tokens[i].text.starts_with("atomic") && at(tokens, i + 1) == "("))
      return &tokens[i];
  }
  return nullptr;
}

std::int64_t elements_in(const View& view, const Parameter& pointer) {
  return pointer.lanes == 1 || pointer.size == 0 ? view.size()
                                                 : view.nbytes() / static_cast<std::int64_t>(pointer.size);
}

Device device_of(std::span<const Argument> arguments) {
  for (const Argument& argument : arguments) {
    if (argument.kind() == Argument::Kind::View) return argument.as_view().device();
  }
  return Device::best();
}

}  // namespace kernsmith::detail
