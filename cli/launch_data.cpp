#include "launch_data.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "flags.hpp"
#include "output.hpp"
#include "sampler.hpp"

namespace kernsmith::cli {
namespace {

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
void check_names(const Kernel& kernel, const std::vector<Parameter>& variables,
                 const std::map<std::string, std::string>& given, const RunFlags& flags) {
  std::vector<std::string> known;
  std::vector<std::string> missing;
  for (const Parameter& parameter : kernel.parameters()) {
    known.push_back(parameter.name);
    const bool is_tuned = flags.tuned && parameter.kind == Parameter::Kind::Local;
    if (!given.contains(parameter.name) && !is_tuned)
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

CompileReport compile_for(const Program& program, const std::string& kernel, const Device& device) {
  CompileReport report = program.compile(device.id(), kernel.find('<') != std::string::npos ? kernel : "");
  print_log(report.log);
  return report;
}

}  // namespace

DataWords::DataWords(const RunFlags& flags, bool has_formulas) : load_options(parse_load_options(flags.tables)) {
  for (const std::string& word : flags.arguments) {
    if (word.find('=') == std::string::npos && (word.ends_with(".json") || word.ends_with(".html")))
      fail<UsageError>("'{0}' is not of the form PARAMETER=VALUE; for an option, write --tuned={0} or --profile={0}",
                       word);
    const auto [name, text] = split_assignment(word, "PARAMETER=VALUE");
    if (!given.emplace(name, has_formulas && text.starts_with("local:") ? "local:0" : text).second)
      fail<UsageError>("'{}' is given twice", name);
  }
  for (const std::string& word : flags.saves) split_assignment(word, "PARAMETER=FILE");
  for (const std::string& word : flags.samplers) {
    const auto [name, words] = split_assignment(word, "TEXTURE=WORD[,WORD]...");
    if (!samplers.emplace(name, parse_sampler(words)).second) fail<UsageError>("'{}' has two samplers", name);
  }
}

LaunchData::LaunchData(const RunFlags& flags, const DataWords& words, Program source, const Device& device)
    : program(std::move(source)),
      report(compile_for(program, flags.program.kernel, device)),
      kernel(program.kernel(
          flags.program.kernel.empty() ? only_kernel(report, flags.program.file) : flags.program.kernel, device)) {
  std::vector<Parameter> globals = report.variables;
  globals.insert(globals.end(), report.references.begin(), report.references.end());
  check_names(kernel, globals, words.given, flags);
  for (const auto& [name, text] : words.given) {
    const Parameter* parameter = find(kernel.parameters(), name);
    const Parameter& type = parameter != nullptr ? *parameter : *find(globals, name);
    if (parameter == nullptr) globals_.push_back(name);
    if (type.kind == Parameter::Kind::Texture || type.kind == Parameter::Kind::Surface) {
      const TextureOptions sampler = words.samplers.contains(name) ? words.samplers.at(name) : TextureOptions();
      textures_.emplace(name, read_texture(type, text, sampler, device, words.load_options));
      if (parameter == nullptr) program.bind(name, textures_.at(name));
    } else if (parameter != nullptr) {
      values_.emplace(name, ParameterValue(type, false, text, device, words.load_options));
    } else {
      program.set(name, ParameterValue(type, true, text, device, words.load_options).argument(), device);
    }
  }
  for (const auto& [name, options] : words.samplers) {
    if (!textures_.contains(name))
      fail<ArgumentError>("'{}' has a sampler, and is not a texture that was given a value", name);
  }
  for (const Parameter& each : kernel.parameters()) {
    arguments.push_back(textures_.contains(each.name) ? Argument(textures_.at(each.name))
                        : values_.contains(each.name) ? values_.at(each.name).argument()
                                                      : Local());
  }
}

void LaunchData::share_globals(Tunable& tunable) const {
  for (const std::string& name : globals_) {
    if (textures_.contains(name)) {
      tunable.references.emplace(name, textures_.at(name));
    } else {
      tunable.variables.emplace(name, array(name));
    }
  }
}

Array LaunchData::array(const std::string& name) const {
  if (textures_.contains(name)) return textures_.at(name).read();
  if (!values_.contains(name)) return program.variable(name, kernel.device());
  if (!values_.at(name).array()) fail<ArgumentError>("cannot save or compare '{}', which is not an array", name);
  return *values_.at(name).array();
}

}  // namespace kernsmith::cli
