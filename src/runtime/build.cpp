#include "runtime/build.hpp"

#include <algorithm>
#include <atomic>
#include <kernsmith/cache.hpp>

#include "base/errors.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/image_form.hpp"
#include "runtime/profile/events.hpp"
#include "source/dialect/dialects.hpp"

namespace kernsmith::detail {
namespace {

std::atomic<std::uint64_t> built = 0;

std::string for_the_user(const std::string& log) {
  return std::string(trim(replace_all(log, source::renaming_prefix, "")));
}

std::string name_for_profile(const source::Translation& translation) {
  const std::vector<source::KernelInfo>& kernels = translation.kernels;
  if (kernels.empty()) return "program";
  return kernels.size() == 1 ? kernels[0].name : fmt::format("{} and {} more", kernels[0].name, kernels.size() - 1);
}

}  // namespace

Build build(source::Translation translation, const backend::Compiler& compiler,
            const source::CompilerOptions& options) {
  Build result{.translation = std::move(translation), .from_cache = true};
  HostWork timed("compile", name_for_profile(result.translation), compiler.target().name);
  const backend::Job job = compiler.prepare(result.translation, options);
  std::vector<std::string_view> fields{image_format, job.identity, job.text};
  fields.insert(fields.end(), job.flags.begin(), job.flags.end());
  const std::string payload = cached(digest(fields), [&] {
    result.from_cache = false;
    try {
      return pack_image(compiler.compile(job, result.translation));
    } catch (const CompileError& error) {
      throw CompileError(for_the_user(error.what()));
    }
  });
  ++built;
  if (result.from_cache) timed.set_kind("cached");
  result.image = unpack_image(payload);
  result.image.log = for_the_user(result.image.log);
  return result;
}

std::size_t Build::position_of(const source::KernelInfo& kernel) const {
  return std::count_if(translation.kernels.data(), &kernel, [](const auto& other) { return other.refusal.empty(); });
}

std::vector<Parameter> Build::parameters_of(const source::KernelInfo& kernel) const {
  const std::vector<source::TypeCode>& types = image.types[position_of(kernel)];
  // A parameter pack has one name for any number of parameters.
  const bool named = kernel.parameter_names.size() == types.size();
  std::vector<Parameter> parameters;
  for (std::size_t i = 0; i < types.size(); ++i) {
    Parameter& parameter = parameters.emplace_back(source::type_code::decode(types[i]));
    parameter.name =
        named && !kernel.parameter_names[i].empty() ? kernel.parameter_names[i] : fmt::format("#{}", i + 1);
    if (named && kernel.is_local[i]) parameter.kind = Parameter::Kind::Local;
    parameter.is_const &= parameter.kind == Parameter::Kind::Pointer;
  }
  return parameters;
}

std::vector<Parameter> Build::signature_of(const source::KernelInfo& kernel) const {
  std::vector<Parameter> parameters = parameters_of(kernel);
  for (const source::Sampled& sampled : kernel.sampled) {
    if (!sampled.is_reference) parameters.at(sampled.parameter) = sampled.uses.back();
    if (sampled.is_reference && sampled.parameter != source::nowhere) parameters.pop_back();
  }
  return parameters;
}

const Parameter* Build::reference(std::string_view name) const {
  const std::vector<Parameter>& all = translation.references;
  const auto found = std::find_if(all.begin(), all.end(), [&](const Parameter& each) { return each.name == name; });
  return found == all.end() ? nullptr : &*found;
}

Parameter Build::variable_type(std::size_t index) const {
  Parameter type =
      source::type_code::decode(image.types[image.types.size() - translation.variables.size() + index].at(0));
  type.name = translation.variables[index].name;
  return type;
}

std::size_t Build::variable_bytes(std::size_t index) const {
  return image.types[image.types.size() - translation.variables.size() + index].at(1);
}

CompileReport Build::report() const {
  CompileReport report{.templates = translation.templates,
                       .log = image.log,
                       .from_cache = from_cache,
                       .references = translation.references};
  for (const source::KernelInfo& kernel : translation.kernels) {
    report.kernels.push_back({kernel.name, kernel.refusal.empty() ? signature_of(kernel) : std::vector<Parameter>(),
                              for_the_user(kernel.refusal)});
  }
  for (std::size_t i = 0; i < translation.variables.size(); ++i) {
    if (reference(translation.variables[i].name) == nullptr) report.variables.push_back(variable_type(i));
  }
  return report;
}

}  // namespace kernsmith::detail

std::uint64_t kernsmith::programs_built() { return detail::built; }
