#include "source/textures/textures.hpp"

#include <algorithm>

#include "base/embedded.hpp"
#include "base/errors.hpp"
#include "source/dialect/opencl_kernel.hpp"
#include "source/limits.hpp"
#include "source/references.hpp"
#include "source/textures/calls.hpp"

namespace kernsmith::source {
namespace {

using Kind = Parameter::Kind;

bool starts_reference(const Tokens& tokens, std::size_t i) {
  return matches(tokens, i, "texture <") || matches(tokens, i, "surface <");
}

// Whether a function or class uses the reference `name`, and not a parameter that hides it.
bool names_reference(const Declaration& declaration, const std::string& name) {
  return contains(declaration.tokens, declaration.body, name) &&
         !contains(declaration.tokens, declaration.parameters, name);
}

// A name that was declared as `texture<...>` or `surface<...>`.
struct Reference {
  Parameter description;
  std::string texel;  // The C type that a fetch gives; empty for a surface.
};

class Rewriter {
 public:
  Rewriter(Declarations& declarations, const Target& target)
      : declarations_(declarations),
        in_c_(target.dialect == Dialect::OpenclC),
        types_(declarations, Language::Cuda),
        declared_(declared_names(declarations)) {}

  std::map<std::string, std::vector<Sampled>> run(Translation& translation) {
    for (const Declaration& declaration : declarations_) read_declaration(declaration);
    const References graph(declarations_);
    std::map<std::string, std::vector<Sampled>> kernels;
    std::map<std::string, std::vector<std::string>> reached;
    for (std::size_t i = 0; i < declarations_.size(); ++i) {
      const Declaration& function = declarations_[i];
      if (function.kind != Declaration::Function || function.body.empty()) continue;
      const std::vector<std::size_t> reach = graph.reach({i});
      std::vector<std::string>& names = reached[function.names[0]];
      for (const auto& [name, reference] : references_) {
        const auto uses = [&, &wanted = name](std::size_t index) {
          return names_reference(declarations_[index], wanted);
        };
        if (std::any_of(reach.begin(), reach.end(), uses)) names.push_back(name);
      }
      if (function.is_kernel()) kernels[function.scope + function.names[0]] = describe_kernel(function, reach, names);
    }
    for (const auto& [name, reference] : references_) {
      Sampled sampled{.uses = {reference.description}};
      for (const Declaration& function : declarations_) {
        if (names_reference(function, name)) follow(function, name, sampled, 0);
      }
      translation.references.push_back(sampled.uses.back());
    }
    for (Declaration& declaration : declarations_) rewrite(declaration, reached);
    std::erase_if(declarations_, [](const Declaration& declaration) { return declaration.tokens.empty(); });
    return kernels;
  }

 private:
  Parameter type_of(const Tokens& tokens, Range range) const {
    const TypeTable::Type type = types_.resolve(tokens, range, {});
    return range.empty() || type.is_struct || type.pointers > 0 ? Parameter() : type_code::decode(type.code);
  }

  // `at` is the word texture or surface.
  Reference read_reference(const Tokens& tokens, std::size_t at) const {
    const std::size_t close = closing_angle(tokens, at + 1);
    if (close == nowhere || close == at + 2)
      reject(tokens[at], "expected the arguments of " + tokens[at].text + "<...>");
    if (tokens[at] == "surface") return {{.kind = Kind::Surface}};
    const Range texel = split_at_commas(tokens, {at + 2, close}, true)[0];
    Reference reference{type_of(tokens, texel), spell(tokens, texel)};
    Parameter& description = reference.description;
    description.kind = Kind::Texture;
    description.is_scaled = contains(tokens, {at, close}, "cudaReadModeNormalizedFloat");
    if (description.is_scaled) {
      description.dtype = DType::Float32;
      reference.texel = description.lanes > 1 ? fmt::format("float{}", description.lanes) : "float";
    }
    return reference;
  }

  void read_declaration(const Declaration& declaration) {
    const Tokens& tokens = declaration.tokens;
    if (declaration.has_specifier("typedef")) {
      const std::optional<Kind> kind = handle_kind(tokens, declaration.all());
      if (kind && declaration.body.empty() && !declaration.has_specifier("*"))
        handle_types_[at(tokens, tokens.size() - 2).text] = *kind;
      return;
    }
    for (std::size_t i = 0; i < tokens.size() && declaration.kind == Declaration::Variable; ++i) {
      if (!starts_reference(tokens, i)) continue;
      Reference reference = read_reference(tokens, i);
      for (const Range name : split_at_commas(tokens, {closing_angle(tokens, i + 1) + 1, tokens.size() - 1})) {
        if (at(tokens, name.begin + 1) == "(")
          reject(tokens[i],
                 "a reference takes no sampler settings here; give them with the texture that is bound to it");
        if (name.size() != 1)
          reject(tokens[i], "a " + tokens[i].text + " reference is a plain name, not an array or a pointer");
        reference.description.name = declaration.scope + tokens[name.begin].text;
        references_[tokens[name.begin].text] = reference;
        if (references_.size() > max_texture_references)
          reject(tokens[i],
                 fmt::format("there are more than {} texture and surface references", max_texture_references));
      }
    }
  }

  std::optional<Kind> handle_kind(const Tokens& tokens, Range range) const {
    for (std::size_t i = range.begin; i < range.end; ++i) {
      if (const auto found = handle_types_.find(tokens[i].text); found != handle_types_.end()) return found->second;
    }
    return std::nullopt;
  }

  std::optional<TextureCall> call_at(const Tokens& tokens, std::size_t i) const {
    return declared_.contains(tokens[i].text) ? std::nullopt : read_texture_call(tokens, i);
  }

  static bool is_just(const Tokens& tokens, Range range, const std::string& name) {
    return range.size() == 1 && tokens[range.begin] == name;
  }

  void note(const Tokens& tokens, const TextureCall& call, Sampled& sampled) const {
    Parameter use = sampled.uses[0];
    if (const Parameter type = type_of(tokens, call.type); type.dtype) {
      use.dtype = type.dtype, use.lanes = type.lanes, use.size = type.size, use.is_char = type.is_char;
    }
    use.is_layered = call.form == TextureCall::Lines || call.form == TextureCall::Planes;
    use.dimensions = call.form == TextureCall::Other ? 0 : call.coordinates() - use.is_layered;
    sampled.uses.push_back(use);
    (call.form == TextureCall::Indexed ? sampled.is_indexed : sampled.may_be_filtered) = true;
    sampled.needs_hardware |= call.form == TextureCall::Other;
  }

  // Notes what `function` does with the handle `name`, also in the functions that it passes it to.
  void follow(const Declaration& function, const std::string& name, Sampled& sampled, int depth) const {
    const Tokens& tokens = function.tokens;
    if (function.kind != Declaration::Function || !contains(tokens, function.body, name)) return;
    auto unexplained = std::count(&tokens[function.body.begin], &tokens[function.body.end - 1], name);
    for (std::size_t i = function.body.begin; i < function.body.end; ++i) {
      if (const std::optional<TextureCall> call = call_at(tokens, i);
          call && contains(tokens, call->arguments[call->handle], name)) {
        note(tokens, *call, sampled);
        --unexplained;
      }
      if (depth == 4 || !declared_.contains(tokens[i].text) || at(tokens, i + 1) != "(") continue;
      const std::vector<Range> arguments = split_at_commas(tokens, {i + 2, closing(tokens, i + 1)});
      const auto is_callee = [&](const Declaration& each) {
        return each.kind == Declaration::Function && !each.body.empty() && tokens[i] == each.names[0];
      };
      if (std::count_if(declarations_.begin(), declarations_.end(), is_callee) != 1) continue;
      const Declaration& callee = *std::find_if(declarations_.begin(), declarations_.end(), is_callee);
      const std::vector<Variables> parameters = parse_parameters(callee);
      for (std::size_t k = 0; k < std::min(arguments.size(), parameters.size()); ++k) {
        if (is_just(tokens, arguments[k], name))
          follow(callee, at(callee.tokens, parameters[k].declarators[0].name).text, sampled, depth + 1);
      }
    }
    sampled.may_be_filtered |= unexplained > 0;
  }

  std::vector<Sampled> describe_kernel(const Declaration& kernel, const std::vector<std::size_t>& reach,
                                       const std::vector<std::string>& references) const {
    std::vector<Sampled> all;
    std::size_t position = 0;
    for (const Variables& parameter : parse_parameters(kernel)) {
      const Declarator& declarator = parameter.declarators[0];
      if (const auto kind = handle_kind(kernel.tokens, parameter.specifiers);
          kind && declarator.pointers == 0 && !declarator.is_array) {
        const std::string name =
            declarator.name != nowhere ? kernel.tokens[declarator.name].text : fmt::format("#{}", position + 1);
        follow(kernel, name, all.emplace_back(Sampled{.parameter = position, .uses = {{.name = name, .kind = *kind}}}),
               0);
      }
      ++position;
    }
    for (const std::string& name : references) {
      all.push_back({.parameter = in_c_ ? position++ : nowhere,
                     .is_reference = true,
                     .uses = {references_.at(name).description}});
      for (const std::size_t index : reach) {
        if (names_reference(declarations_[index], name)) follow(declarations_[index], name, all.back(), 0);
      }
    }
    return all;
  }

  // OpenCL C has no variable that could hold a buffer, so references are handed down from the kernel.
  static void hand_down(Declaration& function, const std::map<std::string, std::vector<std::string>>& reached) {
    Tokens& tokens = function.tokens;
    const Tokens source = tokens;
    for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
      const auto callee = reached.find(source[i].text);
      if (callee == reached.end() || callee->second.empty() || source[i + 1] != "(") continue;
      const std::size_t close = closing(source, i + 1);
      if (matches(source, i + 1, "( void )")) tokens[i + 2].text.clear();
      std::string added;
      for (const std::string& name : callee->second)
        added += (i == function.name_at ? ", cudaTextureObject_t " : ", ") + name;
      tokens[close].text.insert(0, added.substr(close == i + 2 || matches(source, i + 1, "( void )") ? 1 : 0));
    }
    function.refresh();
  }

  void rewrite(Declaration& declaration, const std::map<std::string, std::vector<std::string>>& reached) const {
    Tokens& tokens = declaration.tokens;
    if (declaration.kind == Declaration::Frame ||
        (declaration.has_specifier("typedef") &&
         (contains(tokens, declaration.all(), "texture") || contains(tokens, declaration.all(), "surface"))))
      return;
    const Tokens source = tokens;
    std::map<std::string, Reference> known = references_;
    for (std::size_t i = 0; i < source.size(); ++i) {
      const bool declares = declaration.kind == Declaration::Variable ||
                            (i >= declaration.parameters.begin && i < declaration.parameters.end);
      if (declares && starts_reference(source, i)) {
        if (declaration.kind == Declaration::Variable && in_c_) return tokens.clear();
        const std::size_t close = closing_angle(source, i + 1);
        known[at(source, close + 1 + (at(source, close + 1) == "&")).text] = read_reference(source, i);
        erase(tokens, {declaration.kind == Declaration::Variable ? 0 : i, close + 1});
        tokens[i].text =
            declaration.kind == Declaration::Variable ? "__constant__ cudaTextureObject_t" : "cudaTextureObject_t";
      } else if (const std::optional<TextureCall> call = call_at(source, i)) {
        // The handle may be qualified, or a choice between references of one type.
        auto reference = known.end();
        const Range handle = call->arguments[call->handle];
        for (std::size_t k = handle.begin; k < handle.end && reference == known.end(); ++k)
          reference = known.find(source[k].text);
        rewrite_texture_call(tokens, i, *call, reference != known.end() ? reference->second.texel : "", in_c_);
      }
    }
    declaration.refresh();
    if (!in_c_) return;
    if (declaration.kind == Declaration::Function) hand_down(declaration, reached);
    for (Token& token : tokens) {
      if (token == "cudaTextureObject_t" || token == "cudaSurfaceObject_t") token.text = "unsigned char *";
    }
    declaration.refresh();
  }

  Declarations& declarations_;
  const bool in_c_;
  const TypeTable types_;
  const Names declared_;
  std::map<std::string, Kind> handle_types_{{"cudaTextureObject_t", Kind::Texture},
                                            {"cudaSurfaceObject_t", Kind::Surface}};
  std::map<std::string, Reference> references_;
};

}  // namespace

std::map<std::string, std::vector<Sampled>> rewrite_textures(Declarations& declarations, const Target& target,
                                                             Translation& translation) {
  const auto has_textures = [](const Declaration& declaration) {
    const Tokens& tokens = declaration.tokens;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (tokens[i] == "cudaTextureObject_t" || tokens[i] == "cudaSurfaceObject_t" ||
          (declaration.kind == Declaration::Variable && starts_reference(tokens, i)))
        return true;
    }
    return false;
  };
  if (std::none_of(declarations.begin(), declarations.end(), has_textures)) return {};
  return Rewriter(declarations, target).run(translation);
}

void warn_of_sampler_settings(const Declarations& declarations, std::vector<std::string>& warnings) {
  static const Words settings("filterMode addressMode normalized normalizedCoords");
  for (const Declaration& declaration : declarations) {
    const Tokens& tokens = declaration.tokens;
    for (std::size_t i = 1; i < tokens.size(); ++i) {
      if ((tokens[i - 1] != "." && tokens[i - 1] != "->") || !settings(tokens[i])) continue;
      const auto is_sampler = [&](const Declaration& other) {
        return contains(other.tokens, other.all(), "texture") || contains(other.tokens, other.all(), "cudaTextureDesc");
      };
      if (std::none_of(declarations.begin(), declarations.end(), is_sampler)) return;
      return warnings.push_back(
          fmt::format("{}: host code does not run, so this sets no {}; give it in TextureOptions, or with --sampler",
                      place(tokens[i]), tokens[i].text));
    }
  }
}

std::string texture_prelude(NameSet& names, const Target& target) {
  if (!names.contains("cudaTextureObject_t") && !names.contains("cudaSurfaceObject_t") &&
      !names.contains("ks_sample") && !names.contains("ks_sample_into") && !names.contains("cudaBoundaryModeTrap") &&
      !names.contains("ks_surface_read") && !names.contains("ks_surface_read_into") &&
      !names.contains("ks_surface_write")) {
    return {};
  }
  const bool has_hardware = target.dialect == Dialect::CudaCxx;
  std::string text = select_prelude(
      target.dialect == Dialect::OpenclC ? "source/prelude/textures_in_c.h" : "source/prelude/textures_in_cxx.h",
      names);
  text.insert(0, select_prelude("source/prelude/textures.h", names));
  return fmt::format("#define KS_HAS_HARDWARE {:d}\n#define KS_MIXES_SAMPLERS {:d}\n{}{}", has_hardware,
                     target.mixes_samplers, embedded_file("source/prelude/texture_header.h"), text);
}

}  // namespace kernsmith::source
