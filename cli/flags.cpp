#include "flags.hpp"

#include <charconv>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::cli {
namespace {

bool names_saved_program(std::string_view path) { return path.ends_with(".json") || path.ends_with(".JSON"); }

template <class T, class... Format>
std::optional<T> parse_whole_text(std::string_view text, Format... format) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, format...);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

Dim3 parse_dim3(const std::string& text, std::string_view flag) {
  if (text.empty()) return {};
  std::optional<Shape> extents = parse_extents(text, ",x");
  if (!extents || extents->size() > 3) fail<UsageError>("{} is '{}'; expected X[,Y[,Z]] in whole numbers", flag, text);
  extents->resize(3, 1);
  return {(*extents)[0], (*extents)[1], (*extents)[2]};
}

template <class T>
std::optional<T> parse_choice(const std::string& text, std::string_view flag, std::string_view expected,
                              std::initializer_list<std::pair<std::string_view, T>> choices) {
  if (text.empty()) return std::nullopt;
  for (const auto& [name, choice] : choices) {
    if (name == text) return choice;
  }
  fail<UsageError>("{} is '{}'; expected {}", flag, text, expected);
}

ProgramOptions parse_program_options(const ProgramFlags& flags) {
  ProgramOptions options{.include_dirs = flags.include_dirs,
                         .options = flags.options,
                         .precision = parse_choice<Precision>(flags.precision, "--precision", "half, single or double",
                                                              {{"half", Precision::Half},
                                                               {"float16", Precision::Half},
                                                               {"single", Precision::Single},
                                                               {"float", Precision::Single},
                                                               {"float32", Precision::Single},
                                                               {"double", Precision::Double},
                                                               {"float64", Precision::Double}}),
                         .fast_math = flags.fast_math,
                         .language = parse_choice<Language>(flags.language, "--language", "cuda or opencl",
                                                            {{"cuda", Language::Cuda}, {"opencl", Language::OpenCL}})};
  for (const std::string& word : flags.values) {
    const auto [name, text] = split_assignment(word, "NAME=VALUE");
    options.values[name] = parse_value(text);
  }
  return options;
}

}  // namespace

std::vector<std::string_view> split_list(std::string_view text) {
  std::vector<std::string_view> items;
  int depth = 0;
  for (std::size_t i = 0, begin = 0; i <= text.size(); ++i) {
    const char c = i < text.size() ? text[i] : ',';
    depth += (c == '[' || c == '(') - (c == ']' || c == ')');
    if (c != ',' || (depth > 0 && i < text.size())) continue;
    if (i < text.size() || !trim(text.substr(begin)).empty()) items.push_back(trim(text.substr(begin, i - begin)));
    begin = i + 1;
  }
  return items;
}

Value parse_value(std::string_view text, int depth) {
  if (depth > 32) fail<UsageError>("a list in --set is nested more than 32 deep");
  if (text == "true" || text == "True" || text == "false" || text == "False") return text.size() == 4;
  const std::string_view digits = text.substr(text.starts_with('-'));
  const bool is_decimal = !digits.empty() && digits.find_first_not_of("0123456789.eE+-") == std::string_view::npos;
  if (is_decimal && digits.find_first_of(".eE") != std::string_view::npos) {
    if (const auto real = parse_whole_text<double>(text)) return *real;
  } else if (const auto integer = parse_whole_text<std::int64_t>(text);
             integer && (digits[0] != '0' || digits == "0")) {
    return *integer;
  }
  if (!text.starts_with('[') || !text.ends_with(']')) return text;
  Value::List items;
  for (std::string_view item : split_list(text.substr(1, text.size() - 2))) {
    const bool quoted = item.size() > 1 && (item[0] == '"' || item[0] == '\'') && item.back() == item[0];
    items.push_back(quoted ? Value(item.substr(1, item.size() - 2)) : parse_value(item, depth + 1));
  }
  return items;
}

std::pair<std::string, std::string> split_assignment(const std::string& word, std::string_view what) {
  const std::size_t equals = word.find('=');
  if (equals == 0 || equals == std::string::npos) fail<UsageError>("'{}' is not of the form {}", word, what);
  return {word.substr(0, equals), word.substr(equals + 1)};
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  if (text.starts_with("0x") || text.starts_with("0X")) return parse_whole_text<std::int64_t>(text.substr(2), 16);
  if (const auto integer = parse_whole_text<std::int64_t>(text)) return integer;
  const auto real = parse_whole_text<double>(text);
  return real && *real == std::trunc(*real) && std::fabs(*real) < 0x1p53
             ? std::optional(static_cast<std::int64_t>(*real))
             : std::nullopt;
}

std::optional<double> parse_real(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  if (const auto real = parse_whole_text<double>(text)) return real;
  return text.ends_with('f') ? parse_whole_text<double>(text.substr(0, text.size() - 1)) : std::nullopt;
}

std::optional<Shape> parse_extents(std::string_view text, std::string_view separators) {
  Shape extents;
  for (std::size_t begin = 0, end = 0; begin <= text.size(); begin = end + 1) {
    end = std::min(text.find_first_of(separators, begin), text.size());
    const std::optional<std::int64_t> extent = parse_integer(trim(text.substr(begin, end - begin)));
    if (!extent || *extent < 0) return std::nullopt;
    extents.push_back(*extent);
  }
  return extents;
}

std::vector<std::string> parse_names(std::string_view text) {
  std::vector<std::string> names;
  for (const std::string_view name : split(text, ", ")) names.emplace_back(name);
  return names;
}

std::optional<DType> parse_precision(const std::string& word) {
  if (word.empty()) return {};
  if (word != "float32" && word != "float64")
    fail<UsageError>("--dtype is float32 or float64, not '{}'", printable(word));
  return word == "float64" ? DType::Float64 : DType::Float32;
}

Geometry parse_geometry(const RunFlags& flags) {
  if (flags.threads.empty() == flags.grid.empty()) fail<UsageError>("give either --threads or --grid");
  const std::optional<std::int64_t> shared = flags.shared.empty() ? 0 : parse_integer(flags.shared);
  if (!shared || *shared < 0) fail<UsageError>("--shared is '{}'; expected a number of bytes", flags.shared);
  // "0x100" could be a size of 0 by 100, which runs nothing, so x only stands between other numbers.
  for (const std::string* text : {&flags.threads, &flags.grid}) {
    if (text->starts_with("0x")) fail<UsageError>("'{}' is not a size; expected X[,Y[,Z]] in decimal", *text);
  }
  return {.threads = parse_dim3(flags.threads, "--threads"),
          .grid = parse_dim3(flags.grid, "--grid"),
          .block = parse_dim3(flags.block, "--block"),
          .shared = static_cast<std::size_t>(*shared)};
}

LoadOptions parse_load_options(const TableFlags& flags) {
  return {
      .separator = parse_choice<char>(
          flags.separator, "--separator", "one of , ; | ' ' and tab",
          {{",", ','}, {";", ';'}, {"|", '|'}, {" ", ' '}, {"space", ' '}, {"\t", '\t'}, {"\\t", '\t'}, {"tab", '\t'}}),
      .decimal = parse_choice<char>(flags.decimal, "--decimal", ". or ,", {{".", '.'}, {",", ','}})};
}

Program open_program(const ProgramFlags& flags) {
  ProgramOptions options = parse_program_options(flags);
  if (!names_saved_program(flags.file)) return Program::from_file(flags.file, std::move(options));
  if (!flags.values.empty() || !flags.include_dirs.empty() || !flags.options.empty() || options.precision ||
      options.language || flags.fast_math) {
    fail<UsageError>("'{}' is a saved program, which brings its own values and options", flags.file);
  }
  return Program::load(flags.file);
}

Tunable open_tunable(const RunFlags& flags) {
  if (flags.threads.empty() == flags.grid.empty()) fail<UsageError>("give either --threads or --grid");
  if (names_saved_program(flags.program.file))
    fail<UsageError>("'{}' is a saved program, whose values are fixed; tune its source", flags.program.file);
  const auto formulas = [](const std::string& text) {
    return !text.starts_with("0x") && parse_extents(text, ",x") ? replace_all(text, "x", ",") : text;
  };
  Tunable tunable{.options = parse_program_options(flags.program),
                  .kernel = flags.program.kernel,
                  .threads = formulas(flags.threads),
                  .grid = formulas(flags.grid),
                  .block = formulas(flags.block),
                  .shared = flags.shared};
  for (const std::string& word : flags.arguments) {
    const auto [name, text] = split_assignment(word, "PARAMETER=VALUE");
    if (text.starts_with("local:")) tunable.locals[name] = text.substr(6);
  }
  return Tunable::from_file(flags.program.file, std::move(tunable));
}

Device open_device(const std::string& id, bool needs_float64) {
  return id.empty() ? Device::best({.float64 = needs_float64}) : Device(id);
}

std::vector<double> parse_numbers(std::string_view flag, const std::string& text,
                                  std::initializer_list<std::size_t> counts, std::string_view form) {
  const std::vector<std::string_view> words = split(text, ",:");
  std::vector<double> numbers;
  for (const std::string_view word : words) {
    if (const std::optional<double> number = parse_real(trim(word))) numbers.push_back(*number);
  }
  if (numbers.size() != words.size() || std::ranges::count(counts, numbers.size()) == 0)
    fail<UsageError>("{} is '{}'; expected {}", flag, printable(text), form);
  return numbers;
}

}  // namespace kernsmith::cli
