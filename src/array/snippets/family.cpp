#include <algorithm>
#include <filesystem>
#include <kernsmith/family.hpp>
#include <mutex>

#include "array/device_code.hpp"
#include "array/snippets/snippet.hpp"
#include "array/types.hpp"
#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/internals.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace kernsmith {
namespace detail {

struct FamilyState {
  source::SourceFile file;
  ProgramOptions options;
  source::SourceFiles files;
  source::TemplateLoader loader;
  std::vector<source::MacroOutline> macros;
  std::mutex mutex;
  std::map<std::string, FamilyKernel> kernels;
};

}  // namespace detail

namespace {

// Different values give different text.
void append_key(std::string& key, const Value& value) {
  key += static_cast<char>('0' + value.data().index());
  std::visit(
      [&]<class T>(const T& content) {
        if constexpr (std::is_same_v<T, Value::List>) {
          for (const Value& item : content) append_key(key, item);
        } else if constexpr (std::is_same_v<T, Value::Mapping>) {
          for (const auto& [name, item] : content) append_key(key, name), append_key(key, item);
        } else if constexpr (std::is_same_v<T, std::string>) {
          key += fmt::format("{}:{}", content.size(), content);
        } else if constexpr (!std::is_same_v<T, std::monostate>) {
          key += fmt::format("{}", content);
        }
      },
      value.data());
  key += ';';
}

std::string c_name(DType dtype, Language language) {
  if (dtype == DType::Bool || dtype == DType::Float16) return dtype == DType::Bool ? "bool" : "half";
  const std::string name(detail::value_type(dtype));
  return language == Language::OpenCL ? replace_all(name, "long long", "long") : name;
}

// Text that is not rendered again, and whose errors name the lines of the template.
std::string verbatim(const source::Rendered& part) {
  std::string text = "{% raw %}\n";
  source::LineOrigin next{-1, 0};
  // A value of several lines that names its own origin keeps it.
  source::LineOrigin named{-1, 0};
  for (std::size_t begin = 0, line = 0; begin < part.text.size(); ++line, ++next.line) {
    const std::size_t end = std::min(part.text.find('\n', begin), part.text.size());
    const source::LineOrigin origin = part.lines[line];
    if (std::string_view(part.text).substr(begin).starts_with("#line ")) named = origin;
    if (origin.file == named.file && origin.line == named.line) {
      next.file = -1;
    } else if ((origin.file != next.file || origin.line != next.line) && !text.ends_with("\\\n")) {
      text += fmt::format("#line {} {}\n", origin.line, source::quote(part.files[origin.file]));
      next = origin;
    }
    text += part.text.substr(begin, end - begin) + "\n";
    begin = end + 1;
  }
  return text + "{% endraw %}";
}

FamilyKernel build(detail::FamilyState& family, const std::string& name, Values values, DType dtype) {
  const ProgramOptions& shared = family.options;
  const Language language = *shared.language;
  values.emplace("data_t", c_name(dtype, language));
  std::map<std::string, source::Rendered> parts =
      render_parts(family.file, values, family.loader, {"preamble", name + "_args", name + "_src"});
  if (!parts.contains(name + "_args") || !parts.contains(name + "_src")) {
    std::vector<std::string> known;
    for (const auto& [macro, parameters] : family.macros) {
      if (macro.ends_with("_src")) known.push_back(macro.substr(0, macro.size() - 4));
    }
    fail<ArgumentError>("{0} has no kernel '{1}', which takes the macros {1}_args and {1}_src; it has {2}",
                        family.file.name, name, known.empty() ? "none" : join(known, ", "));
  }
  SnippetOptions options{.name = name,
                         .include_dirs = shared.include_dirs,
                         .options = shared.options,
                         .fast_math = shared.fast_math,
                         .language = language};
  // The values that the template does not name are macros, as they are for any program.
  std::set<std::string> named = parts[name + "_src"].used;
  for (const source::MacroOutline& macro : family.macros)
    named.insert(macro.parameters.begin(), macro.parameters.end());
  for (const auto& [key, value] : values) {
    if (!source::is_name(key))
      fail<ArgumentError>("the value '{}' needs a name of letters, digits and underscores", key);
    if (named.contains(key)) continue;
    options.preamble += fmt::format("{{% raw %}}#define {} {}{{% endraw %}}\n", key,
                                    replace_all(source::macro_text(key, value), "\n", " "));
  }
  options.preamble += verbatim(parts["preamble"]);
  const std::string parameters = verbatim(parts[name + "_args"]);
  const std::string body = verbatim(parts[name + "_src"]);
  if (!values.contains("block_size")) return handle_to<FamilyKernel>(Elementwise(parameters, body, options));

  const auto* block_size = values["block_size"].get_if<std::int64_t>();
  if (block_size == nullptr || *block_size < 1)
    fail<ArgumentError>("the block_size of '{}' must be a positive integer", name);
  const detail::Snippet snippet("elementwise", parameters, {{"body", body}}, options);
  const std::string declarations = snippet.declarations(false);
  return handle_to<FamilyKernel>(
      snippet.program(fmt::format("{}{} void {}({}) {{{}}}\n", snippet.head(),
                                  language == Language::Cuda ? "__global__" : "__kernel", name,
                                  declarations.substr(declarations.empty() ? 0 : 2), snippet.text(0))),
      name, *block_size);
}

}  // namespace

void FamilyKernel::launch(const Geometry& geometry, std::span<const Argument> arguments) const {
  if (elementwise_) {
    if (geometry.grid.given || geometry.block.given || geometry.shared != 0 || geometry.threads.y != 1 ||
        geometry.threads.z != 1)
      fail<ArgumentError>(
          "an elementwise kernel takes only a row of threads; ask for it with a block_size to get a whole kernel");
    return elementwise_->launch(arguments, geometry.threads.given ? std::optional(geometry.threads.x) : std::nullopt);
  }
  Geometry whole = geometry;
  if (!whole.block.given) whole.block = block_size_;
  const Dim3& block = whole.block;
  if (static_cast<double>(block.x) * static_cast<double>(block.y) * static_cast<double>(block.z) !=
      static_cast<double>(block_size_))
    fail<ArgumentError>("cannot launch '{}': the block is ({}, {}, {}), and it was built for {} threads", name_,
                        block.x, block.y, block.z, block_size_);
  if (whole.threads.given && whole.threads.x > 0 && block.x > 0)
    whole.threads.x = divide_up(whole.threads.x, block.x) * block.x;
  program_.kernel(name_, detail::device_of(arguments)).launch(whole, arguments);
}

KernelFamily::KernelFamily(std::string source, ProgramOptions options)
    : state_(std::make_shared<detail::FamilyState>()) {
  if (options.precision) fail<ArgumentError>("a family has no precision; ask for each kernel with an element type");
  detail::FamilyState& family = *state_;
  family.file = {options.name.empty() ? "<family>" : options.name, normalize_text(std::move(source))};
  if (!options.language) {
    const std::string base = std::filesystem::path(options.name).filename().string() + ".";
    options.language = base.find(".cl.") != std::string::npos ? Language::OpenCL : Language::Cuda;
  }
  // Its kernels are programs of their own, and look for headers beside the family's file.
  if (const std::filesystem::path path = options.name; !path.empty())
    options.include_dirs.insert(options.include_dirs.begin(), absolute(path).parent_path());
  family.options = std::move(options);
  family.loader = [&family](const std::string& name, const std::string& from) {
    return family.files.find(name, from, family.options.include_dirs);
  };
  family.macros = source::list_macros(family.file, family.options.values, family.loader);
}

KernelFamily KernelFamily::from_file(const std::string& path, ProgramOptions options) {
  options.name = path;
  return KernelFamily(read_text_file(path), std::move(options));
}

FamilyKernel KernelFamily::kernel(const std::string& name, const Values& values, DType dtype) const {
  Values all = values;
  all.insert(state_->options.values.begin(), state_->options.values.end());
  std::string key = fmt::format("{} {} ", name, name_of(dtype));
  append_key(key, Value::Mapping(all.begin(), all.end()));
  const std::lock_guard lock(state_->mutex);
  const auto known = state_->kernels.find(key);
  return known != state_->kernels.end() ? known->second
                                        : state_->kernels.emplace(key, build(*state_, name, all, dtype)).first->second;
}

}  // namespace kernsmith
