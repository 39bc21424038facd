#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "flags.hpp"
#include "output.hpp"

namespace kernsmith::cli {
namespace {

Json parameters_json(const std::vector<Parameter>& parameters) {
  Json list = Json::array();
  for (const Parameter& parameter : parameters)
    list.push_back({{"name", parameter.name}, {"type", parameter.type_name()}});
  return list;
}

// Prints the kernel, or with `json` adds it to `list`. What it needs is known only where it can be loaded.
void report_kernel(const CompileReport::Entry& kernel, const std::optional<KernelAttributes>& attributes, bool json,
                   Json& list) {
  Json entry{{"name", kernel.name}, {"parameters", parameters_json(kernel.parameters)}};
  std::vector<std::string> needs;
  const auto note = [&](const char* key, const auto& value, const char* unit) {
    if (!value) return;
    entry[key] = *value;
    needs.push_back(fmt::format("{} {}", *value, unit));
  };
  if (attributes) {
    note("registers", attributes->registers, "registers");
    note("static_shared", attributes->static_shared, "bytes of static shared memory");
    note("best_block_threads", std::optional(attributes->best_block_threads), "threads in its best block");
    entry["max_block_threads"] = attributes->max_block_threads;
  }
  if (!kernel.error.empty()) entry["error"] = kernel.error;
  list.push_back(entry);
  if (json || !kernel.error.empty()) return;
  std::vector<std::string> parameters;
  parameters.reserve(kernel.parameters.size());
  for (const Parameter& parameter : kernel.parameters)
    parameters.push_back(parameter.type_name() + " " + parameter.name);
  fmt::print("{}({})\n", kernel.name, join(parameters, ", "));
  if (!needs.empty()) fmt::print("  {}\n", join(needs, ", "));
}

}  // namespace

void compile(const CompileFlags& flags, bool json) {
  if (!flags.architecture.empty() && !flags.architecture.starts_with("sm_")) {
    fail<UsageError>("--arch is '{}'; expected a GPU architecture such as sm_90", flags.architecture);
  }
  if (!flags.bundle.empty() && !flags.bundle.ends_with(".json"))
    fail<UsageError>("--save needs a name that ends in .json");
  const Program program = open_program(flags.program);
  const std::string target = flags.architecture.empty() ? open_device(flags.program.device).id() : flags.architecture;
  const std::string& wanted = flags.program.kernel;
  const std::string instance = wanted.find('<') != std::string::npos ? wanted : "";
  if (flags.show_source) {
    const std::string text = program.generated_source(target, instance);
    return json ? print_json({{"target", target}, {"source", text}}) : fmt::print("{}", text);
  }
  CompileReport report = program.compile(target, instance);
  print_log(report.log);
  if (!wanted.empty() && instance.empty()) {
    std::erase_if(report.kernels,
                  [&](const auto& kernel) { return kernel.name != wanted && !kernel.name.ends_with("::" + wanted); });
    if (report.kernels.empty())
      fail<ArgumentError>("{} has no kernel '{}' that is not a template", flags.program.file, wanted);
  }
  if (report.kernels.empty() && report.templates.empty()) fail<CompileError>("{} has no kernel", flags.program.file);

  Json kernels = Json::array();
  std::vector<std::string> errors;
  for (const CompileReport::Entry& kernel : report.kernels) {
    std::optional<KernelAttributes> attributes;
    if (!kernel.error.empty()) errors.push_back(kernel.error);
    if (kernel.error.empty() && flags.architecture.empty()) {
      attributes = program.kernel(instance.empty() ? kernel.name : instance, Device(target)).attributes();
    }
    report_kernel(kernel, attributes, json, kernels);
  }
  if (json) {
    print_json({{"target", target},
                {"from_cache", report.from_cache},
                {"kernels", kernels},
                {"templates", report.templates},
                {"variables", parameters_json(report.variables)},
                {"references", parameters_json(report.references)},
                {"log", report.log}});
  } else {
    for (const std::string& name : wanted.empty() ? report.templates : std::vector<std::string>())
      fmt::print("{}<...> is a template\n", name);
    for (const Parameter& variable : report.variables)
      fmt::print("variable {} of {}\n", variable.name, variable.type_name());
    for (const Parameter& reference : report.references)
      fmt::print("reference {} to a {}\n", reference.name, reference.type_name());
  }
  std::fflush(stdout);
  if (!errors.empty()) throw CompileError(join(errors, "\n"));
  if (!flags.bundle.empty()) program.save(flags.bundle);
}

}  // namespace kernsmith::cli
