#include "tune/subject.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "runtime/numbers.hpp"
#include "source/preprocess/preprocessor.hpp"
#include "source/translation.hpp"

namespace kernsmith {
namespace detail {
namespace {

const source::KernelInfo& find_kernel(const source::Translation& translation, const std::string& name,
                                      const std::string& file) {
  const std::vector<source::KernelInfo>& kernels = translation.kernels;
  const bool is_instance = name.find('<') != std::string::npos;
  if (kernels.size() == 1 && (is_instance || (name.empty() && translation.templates.empty()))) return kernels[0];
  std::vector<std::string> names;
  for (const source::KernelInfo& kernel : kernels) {
    if (kernel.name == name) return kernel;
    names.push_back(kernel.name);
  }
  for (const source::KernelInfo& kernel : kernels) {
    if (kernel.name.ends_with("::" + name)) return kernel;
  }
  for (const std::string& each : translation.templates) names.push_back(each + "<...>");
  fail<ArgumentError>("{} has {}; name the kernel to tune{}", file, names.empty() ? "no kernel" : join(names, ", "),
                      name.empty() ? "" : fmt::format(", which cannot be '{}'", name));
}

std::string spell(const Value& value) {
  std::vector<std::string> items;
  if (const auto* truth = value.get_if<bool>()) return *truth ? "true" : "false";
  if (const auto* integer = value.get_if<std::int64_t>()) return std::to_string(*integer);
  if (const auto* real = value.get_if<double>())
    return fmt::format(fmt::runtime(std::abs(*real) < 1e15 && *real == std::floor(*real) ? "{:.1f}" : "{}"), *real);
  if (const auto* text = value.get_if<std::string>()) return *text;
  if (const auto* list = value.get_if<Value::List>()) {
    for (const Value& item : *list) items.push_back(spell(item));
    return "[" + join(items, ",") + "]";
  }
  const auto* mapping = value.get_if<Value::Mapping>();
  if (mapping == nullptr) return "none";
  for (const auto& [key, item] : *mapping) items.push_back(key + ":" + spell(item));
  return "{" + join(items, ",") + "}";
}

std::string fingerprint_of(const Tunable& tunable, const source::SourceFile& file, source::SourceFiles& files) {
  const ProgramOptions& options = tunable.options;
  std::vector<std::string> headers;
  for (const auto& [path, text] : files.snapshot()) headers.push_back(digest({text}));
  std::sort(headers.begin(), headers.end());
  const std::string flags =
      fmt::format("{} {}", options.precision ? static_cast<int>(*options.precision) : -1, options.fast_math);
  return digest({file.text, join(headers, " "), describe(options.values), join(options.options, "\n"), flags});
}

std::vector<std::string> unused_values(const Tunable& tunable, const Values& values, source::SourceFiles& files) {
  std::string text = join(std::array{tunable.source, tunable.kernel, tunable.threads, tunable.grid, tunable.block,
                                     tunable.shared, join(tunable.options.options, " ")},
                          " ");
  for (const auto& [path, header] : files.snapshot()) text += " " + header;
  for (const auto& [name, count] : tunable.locals) text += " " + count;
  for (const auto& [name, value] : values) text += " " + spell(value);
  std::replace_if(text.begin(), text.end(), [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ' ');
  const std::vector<std::string_view> words = split(text, " ");
  std::vector<std::string> unused;
  for (const auto& [name, value] : values) {
    if (std::count(words.begin(), words.end(), name) == 0) unused.push_back(name);
  }
  return unused;
}

double log_size(const SizeEntry& entry) {
  double sum = 0;
  for (const std::int64_t extent : entry.extents) sum += std::log1p(std::abs(static_cast<double>(extent)));
  return sum;
}

}  // namespace

ProgramOptions options_with(const Tunable& tunable, const Values& values) {
  ProgramOptions options = tunable.options;
  // A value may be there for the geometry alone.
  options.warns_of_unused_values = false;
  for (const auto& [name, value] : values) options.values[name] = value;
  return options;
}

void set_globals(const Program& program, const Tunable& tunable, const Device& device) {
  for (const auto& [name, view] : tunable.variables) program.set(name, view, device);
  for (const auto& [name, texture] : tunable.references) program.bind(name, texture);
}

Outline outline_of(const Tunable& tunable, const Values& values) {
  ProgramOptions options = options_with(tunable, values);
  options.check = options.debug = false;
  const source::SourceFile file{options.name.empty() ? "<source>" : options.name, normalize_text(tunable.source)};
  source::SourceFiles files;
  const source::Input input = source::prepare(file, options, files);
  source::gather_headers(files, {file.name, input.rendered.text}, input.options.include_dirs);
  // This dialect refuses the least.
  const bool is_instance = tunable.kernel.find('<') != std::string::npos;
  const source::Translation translation =
      source::translate(input, files, {.dialect = source::Dialect::CudaCxx}, is_instance ? tunable.kernel : "");
  const source::KernelInfo& kernel = find_kernel(translation, tunable.kernel, file.name);
  if (!kernel.refusal.empty()) throw CompileError(kernel.refusal);
  Outline outline{.kernel = is_instance ? tunable.kernel : kernel.name,
                  .fingerprint = fingerprint_of(tunable, file, files)};
  for (const std::string& name : kernel.parameter_names)
    outline.parameters.push_back(name.empty() ? fmt::format("#{}", outline.parameters.size() + 1) : name);
  for (const source::VariableInfo& variable : translation.variables) outline.variables.push_back(variable.name);
  outline.unused_values = unused_values(tunable, options.values, files);
  return outline;
}

std::string device_key(const Device& device) {
  const DeviceInfo& info = device.info();
  return fmt::format("{}: {}, {} compute units", info.id.substr(0, info.id.find(':')), info.name, info.compute_units);
}

ProblemSize size_of_problem(const Outline& outline, std::span<const Argument> arguments) {
  if (arguments.size() != outline.parameters.size()) {
    fail<ArgumentError>("'{}' takes {} arguments ({}), and got {}", outline.kernel, outline.parameters.size(),
                        join(outline.parameters, ", "), arguments.size());
  }
  ProblemSize size;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Argument& argument = arguments[i];
    const std::string& name = outline.parameters[i];
    const bool is_number = argument.kind() == Argument::Kind::Number || argument.kind() == Argument::Kind::Numbers;
    std::int64_t integer = 0;
    if (argument.kind() == Argument::Kind::View) {
      size.push_back({name, std::string(name_of(argument.as_view().dtype())), argument.as_view().shape()});
    } else if (argument.kind() == Argument::Kind::Texture) {
      size.push_back({name, std::string(name_of(argument.as_texture().dtype())), argument.as_texture().shape()});
    } else if (is_number && argument.count() == 1 && is_integer(argument.dtype()) &&
               convert_number(argument.dtype(), argument.data(), DType::Int64, &integer)) {
      size.push_back({name, "", {integer}});
    }
  }
  return size;
}

Values integers_of(const ProblemSize& size) {
  Values integers;
  for (const SizeEntry& entry : size) {
    if (entry.dtype.empty()) integers[entry.name] = entry.extents.at(0);
  }
  return integers;
}

double distance(const ProblemSize& a, const ProblemSize& b) {
  double sum = a == b ? 0 : 1e-3;
  for (const SizeEntry& entry : a) {
    const auto other = std::find_if(b.begin(), b.end(), [&](const SizeEntry& each) { return each.name == entry.name; });
    sum += other == b.end() ? 1 : std::abs(log_size(entry) - log_size(*other)) + (entry.dtype != other->dtype);
  }
  return sum;
}

std::string describe_difference(const ProblemSize& size, const ProblemSize& other) {
  std::vector<std::string> parts;
  for (const SizeEntry& entry : size) {
    if (std::count(other.begin(), other.end(), entry) > 0) continue;
    parts.push_back(entry.dtype.empty()
                        ? fmt::format("{}={}", entry.name, entry.extents.at(0))
                        : fmt::format("{} {} {}", entry.name, entry.dtype, format_shape(entry.extents)));
  }
  return join(parts, ", ");
}

}  // namespace detail

std::string describe(const Values& values) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : values) parts.push_back(name + "=" + detail::spell(value));
  return join(parts, " ");
}

Tunable Tunable::from_file(const std::string& path, Tunable rest) {
  rest.source = read_text_file(path);
  rest.options.name = path;
  return rest;
}

}  // namespace kernsmith
