#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "source/dialect/barriers.hpp"
#include "source/dialect/dialects.hpp"
#include "source/dialect/thread_loop.hpp"
#include "source/host_code.hpp"
#include "source/kernel_traits.hpp"
#include "source/program_tokens.hpp"
#include "source/refusals.hpp"
#include "source/textures/textures.hpp"

namespace kernsmith::source {
namespace {

struct Candidate {
  std::string name;
  std::vector<std::size_t> definitions;
  bool is_template = false;
};

std::vector<Candidate> find_kernels(const Declarations& declarations) {
  std::vector<Candidate> kernels;
  std::map<std::string, std::size_t> positions;
  for (std::size_t i = 0; i < declarations.size(); ++i) {
    const Declaration& declaration = declarations[i];
    if (!declaration.is_kernel() || declaration.body.empty()) continue;
    const std::string name = declaration.scope + declaration.names[0];
    const auto [position, is_new] = positions.try_emplace(name, kernels.size());
    if (is_new) kernels.push_back({name, {}, declaration.is_template});
    kernels[position->second].definitions.push_back(i);
  }
  return kernels;
}

std::string as_the_user_wrote(const std::string& name) { return replace_all(name, renaming_prefix, ""); }

class Translator {
 public:
  Translator(const Input& input, const Target& target, ProgramTokens program)
      : input_(input),
        target_(target),
        instance_(std::move(program.instance)),
        declarations_(split_declarations(program.code, {0, program.code.size()})) {
    translation_.language = input.language;
    translation_.standard = input.options.standard;
    translation_.is_checked = input.options.check;
    translation_.is_for_debugger = input.options.debug;
    // nvcc takes designated initializers in any standard, and so does C.
    for (std::size_t i = 0; i < program.code.size(); ++i) {
      if (matches(program.code, i, "{ .")) translation_.standard = 20;
    }
    translation_.library_headers = std::move(program.library_headers);
    translation_.warnings = std::move(program.warnings);
  }

  Translation run() {
    note_template_arguments();
    if (input_.language == Language::Cuda) {
      warn_of_sampler_settings(declarations_, translation_.warnings);
      remove_host_code(declarations_);
      sampled_ = rewrite_textures(declarations_, target_, translation_);
    }
    // Older code brings its own atomicAdd for double. C has no overloads, and the prelude has that one.
    if (target_.dialect == Dialect::OpenclC && input_.language == Language::Cuda) {
      std::erase_if(declarations_, [](const Declaration& function) {
        return function.kind == Declaration::Function &&
               matches(function.tokens, function.name_at, "atomicAdd ( double *");
      });
    }
    translation_.declared = declared_names(declarations_);
    select_kernels();
    for (const Declaration& declaration : declarations_) {
      for (const Declarator& variable : module_variables(declaration)) {
        const std::string name = declaration.scope + declaration.tokens[variable.name].text;
        if (!declaration.has_specifier("extern")) translation_.variables.push_back({name, name});
      }
    }
    const Unit unit{declarations_, translation_, target_, input_};
    if (target_.dialect == Dialect::OpenclC) {
      input_.language == Language::Cuda ? cuda_to_opencl(unit) : opencl_to_opencl(unit);
    } else {
      input_.language == Language::Cuda ? cuda_to_cxx(unit) : opencl_to_cxx(unit);
    }
    return std::move(translation_);
  }

 private:
  void note_template_arguments() {
    for (Declaration& declaration : declarations_) {
      if (!declaration.is_kernel() || at(instance_, arguments_at() - 1) != declaration.names[0]) continue;
      for (std::size_t i = arguments_at(); i < instance_.size(); ++i) {
        if (instance_[i].is_identifier()) declaration.also_uses.push_back(instance_[i].text);
      }
    }
  }

  std::vector<std::string> find_refusals(const References& references) {
    const bool whole_barriers =
        target_.dialect == Dialect::OpenclC && (input_.language == Language::Cuda || target_.needs_whole_barriers);
    const CallGraph calls = whole_barriers ? CallGraph(declarations_, references, input_.language) : CallGraph();
    std::vector<std::string> refusals;
    for (std::size_t i = 0; i < declarations_.size(); ++i) {
      refusals.push_back(find_refusal(declarations_[i], translation_.declared, input_.language, target_));
      if (refusals[i].empty() && whole_barriers && declarations_[i].kind == Declaration::Function) {
        refusals[i] = keep_threads_at_barriers(declarations_[i], calls.callees(declarations_, references, i), target_);
      }
    }
    return refusals;
  }

  // A construct that the target lacks costs only the kernels that use it.
  void select_kernels() {
    const References references(declarations_);
    const std::vector<std::string> refusals = find_refusals(references);
    const auto first_refusal = [&](const std::vector<std::size_t>& roots) {
      for (const std::size_t index : references.reach(roots)) {
        if (!refusals[index].empty()) return refusals[index];
      }
      return std::string();
    };
    std::vector<bool> refused(refusals.size()), kept(refusals.size());
    for (std::size_t i = 0; i < refused.size(); ++i) refused[i] = !refusals[i].empty();
    references.flag_users(refused);
    for (std::size_t i = 0; i < kept.size(); ++i) kept[i] = !declarations_[i].is_kernel() && !refused[i];
    const bool may_join = runs_as_loops(target_, translation_) && unnamed_calls_are_blind(declarations_, references);
    const std::vector<Candidate> candidates = find_kernels(declarations_);
    const Candidate* wanted = instance_.empty() ? nullptr : &find_template(candidates);
    for (const Candidate& candidate : candidates) {
      if (candidate.is_template) translation_.templates.push_back(candidate.name);
      if (wanted != nullptr ? wanted != &candidate : candidate.is_template) continue;
      KernelInfo kernel{.name = as_the_user_wrote(candidate.name), .symbol = candidate.name};
      if (wanted != nullptr) kernel.name = kernel.symbol += spell(instance_, {arguments_at(), instance_.size()});
      kernel.refusal = first_refusal(candidate.definitions);
      if (!candidate.is_template && candidate.definitions.size() > 1) {
        const Declaration& second = declarations_[candidate.definitions[1]];
        kernel.refusal = fmt::format("{}: error: several kernels are named '{}'; give each its own name",
                                     place(second.tokens[second.name_at]), kernel.name);
      }
      if (kernel.refusal.empty()) {
        read_kernel_traits(declarations_, references, candidate.definitions, input_.language, kernel);
        if (may_join && kernel.block_rule != BlockRule::Given &&
            calls_are_blind(declarations_, references, candidate.definitions)) {
          kernel.joining = Joining::All;
        }
        kernel.sampled = sampled_[candidate.name];
        for (std::string& name : kernel.parameter_names) name = as_the_user_wrote(name);
        for (const std::size_t index : candidate.definitions) kept[index] = true;
      }
      translation_.kernels.push_back(std::move(kernel));
    }
    keep_only(declarations_, kept);
  }

  std::size_t arguments_at() const { return std::find(instance_.begin(), instance_.end(), "<") - instance_.begin(); }

  const Candidate& find_template(const std::vector<Candidate>& candidates) const {
    const std::string name = replace_all(spell(instance_, {0, arguments_at()}), " ", "");
    std::vector<std::string> templates;
    std::vector<const Candidate*> partial;
    for (const Candidate& candidate : candidates) {
      if (!candidate.is_template) continue;
      if (candidate.name == name) return candidate;
      if (candidate.name.ends_with("::" + name)) partial.push_back(&candidate);
      templates.push_back(candidate.name);
    }
    if (partial.size() == 1) return *partial[0];
    fail<ArgumentError>("{} has no kernel template '{}'; it has {}", input_.rendered.files[0], name,
                        templates.empty() ? "none" : join(templates, ", "));
  }

  const Input& input_;
  const Target& target_;
  Tokens instance_;
  Declarations declarations_;
  Translation translation_;
  std::map<std::string, std::vector<Sampled>> sampled_;
};

}  // namespace

Translation translate(const Input& input, SourceFiles& files, const Target& target, const std::string& instance) {
  if (input.precision == Precision::Double && !target.has_float64) {
    fail<UnsupportedError>("{} has no double precision; ask for single, or use another device", target.name);
  }
  const bool half_is_storage = target.dialect == Dialect::OpenclC && input.language == Language::Cuda;
  if (input.precision == Precision::Half && (!target.has_half_arithmetic || half_is_storage)) {
    fail<UnsupportedError>("{} has no half-precision arithmetic; ask for single, or use another device", target.name);
  }
  if (input.options.check && target.dialect != Dialect::HostCxx)
    fail<UnsupportedError>("kernels are checked on cpu, not on {}", target.name);
  if (input.options.debug && target.dialect == Dialect::OpenclC)
    fail<UnsupportedError>("kernels are debugged on cpu or cuda, not on {}", target.name);
  return Translator(input, target, read_program(input, files, target, instance)).run();
}

}  // namespace kernsmith::source
