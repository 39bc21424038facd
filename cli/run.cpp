#include <unistd.h>

#include <algorithm>
#include <map>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "flags.hpp"
#include "parameter_value.hpp"
#include "sampler.hpp"
#include "saves.hpp"

namespace kernsmith::cli {
namespace {

using Assignments = std::map<std::string, std::string>;

// Sends what a kernel prints to standard error while it lives, so that standard output stays JSON.
class KernelOutputAside {
 public:
  KernelOutputAside() { dup2(STDERR_FILENO, STDOUT_FILENO); }
  KernelOutputAside(const KernelOutputAside&) = delete;
  KernelOutputAside& operator=(const KernelOutputAside&) = delete;
  ~KernelOutputAside() {
    std::fflush(stdout);
    dup2(original_.get(), STDOUT_FILENO);
  }

 private:
  Descriptor original_{dup(STDOUT_FILENO)};
};

std::string only_kernel(const CompileReport& report, const std::string& file) {
  if (report.kernels.size() == 1 && report.templates.empty()) return report.kernels[0].name;
  std::vector<std::string> names;
  names.reserve(report.kernels.size() + report.templates.size());
  for (const CompileReport::Entry& kernel : report.kernels) names.push_back(kernel.name);
  for (const std::string& name : report.templates) names.push_back(name + "<...>");
  if (names.empty()) fail<CompileError>("{} has no kernel", file);
  fail<ArgumentError>("{} has {}; choose with --kernel", file, join(names, ", "));
}

const Parameter* find(const std::vector<Parameter>& parameters, const std::string& name) {
  const auto found =
      std::find_if(parameters.begin(), parameters.end(), [&](const Parameter& each) { return each.name == name; });
  return found == parameters.end() ? nullptr : &*found;
}

// Before any file is read, which may take long.
void check_names(const Kernel& kernel, const std::vector<Parameter>& variables, const Assignments& given,
                 const RunFlags& flags) {
  std::vector<std::string> known;
  std::vector<std::string> missing;
  for (const Parameter& parameter : kernel.parameters()) {
    known.push_back(parameter.name);
    if (!given.contains(parameter.name))
      missing.push_back(fmt::format("'{}' ({})", parameter.name, parameter.type_name()));
  }
  for (const Parameter& variable : variables) known.push_back(variable.name);
  for (const std::vector<std::string>* words : {&flags.arguments, &flags.saves, &flags.samplers}) {
    for (const std::string& word : *words) {
      const std::string name = word.substr(0, word.find('='));
      if (std::count(known.begin(), known.end(), name) > 0) continue;
      fail<ArgumentError>("the kernel '{}' has no parameter '{}'; it has {}", kernel.name(), name,
                          known.empty() ? "none" : join(known, ", "));
    }
  }
  if (!missing.empty()) fail<ArgumentError>("the kernel '{}' needs a value for {}", kernel.name(), join(missing, ", "));
}

}  // namespace

void run(const RunFlags& flags, bool json) {
  const Geometry geometry = parse_geometry(flags);
  const LoadOptions load_options = parse_load_options(flags.tables);
  Assignments given;
  for (const std::string& word : flags.arguments) {
    const auto assignment = split_assignment(word, "PARAMETER=VALUE");
    if (!given.insert(assignment).second) fail<UsageError>("'{}' is given twice", assignment.first);
  }
  for (const std::string& word : flags.saves) split_assignment(word, "PARAMETER=FILE");

  std::map<std::string, TextureOptions> samplers;
  for (const std::string& word : flags.samplers) {
    const auto [name, words] = split_assignment(word, "TEXTURE=WORD[,WORD]...");
    if (!samplers.emplace(name, parse_sampler(words)).second) fail<UsageError>("'{}' has two samplers", name);
  }

  const Program program = open_program(flags.program);
  const Device device = open_device(flags.program.device);
  const std::string& wanted = flags.program.kernel;
  const CompileReport report = program.compile(device.id(), wanted.find('<') != std::string::npos ? wanted : "");
  print_log(report.log);
  const Kernel kernel = program.kernel(wanted.empty() ? only_kernel(report, flags.program.file) : wanted, device);
  std::vector<Parameter> globals = report.variables;
  globals.insert(globals.end(), report.references.begin(), report.references.end());
  check_names(kernel, globals, given, flags);

  std::map<std::string, ParameterValue> values;
  std::map<std::string, Texture> textures;
  for (const auto& [name, text] : given) {
    const Parameter* parameter = find(kernel.parameters(), name);
    const Parameter& type = parameter != nullptr ? *parameter : *find(globals, name);
    if (type.kind == Parameter::Kind::Texture || type.kind == Parameter::Kind::Surface) {
      textures.emplace(name, read_texture(type, text, samplers[name], device, load_options));
      if (parameter == nullptr) program.bind(name, textures.at(name));
    } else if (parameter != nullptr) {
      values.emplace(name, ParameterValue(type, false, text, device, load_options));
    } else {
      program.set(name, ParameterValue(type, true, text, device, load_options).argument(), device);
    }
  }
  for (const auto& [name, options] : samplers) {
    if (!textures.contains(name))
      fail<ArgumentError>("'{}' has a sampler, and is not a texture that was given a value", name);
  }
  std::vector<Argument> arguments;
  for (const Parameter& each : kernel.parameters())
    arguments.push_back(textures.contains(each.name) ? textures.at(each.name) : values.at(each.name).argument());
  const auto array_of = [&](const std::string& name) -> Array {
    if (textures.contains(name)) return textures.at(name).read();
    if (!values.contains(name)) return program.variable(name, device);
    if (!values.at(name).array()) fail<ArgumentError>("cannot save '{}', which is not an array", name);
    return *values.at(name).array();
  };
  std::vector<Save> saves;
  for (const std::string& word : flags.saves) {
    const auto [name, path] = split_assignment(word, "PARAMETER=FILE");
    saves.push_back({name, path, array_of(name)});
  }
  check_saves(saves);

  std::optional<KernelOutputAside> aside;
  if (json) aside.emplace();
  const Queue queue = device.queue();
  const Event start = queue.record();
  kernel.launch(geometry, arguments);
  const Event end = queue.record();
  queue.synchronize();
  aside.reset();

  const double seconds = end.seconds_since(start);
  for (Save& save : saves) save.array = array_of(save.name);
  const Json printed = write_saves(saves, json);
  if (json) {
    print_json({{"kernel", kernel.name()},
                {"device", device.id()},
                {"from_cache", report.from_cache},
                {"seconds", seconds},
                {"arrays", printed}});
  } else if (isatty(STDERR_FILENO) != 0) {
    std::fflush(stdout);
    fmt::print(stderr, "{} ran on {} in {:.3g} ms\n", kernel.name(), device.id(), 1e3 * seconds);
  }
}

}  // namespace kernsmith::cli
