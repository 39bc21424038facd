#include "solvers/scattering/composition.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace kernsmith::scattering {
namespace {

// Empty pieces too.
std::vector<std::string_view> pieces(std::string_view text, char separator) {
  std::vector<std::string_view> all;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    all.push_back(trim(text.substr(start, end - start)));
    start = end + 1;
  }
  return all;
}

std::string text_of(const std::string& name, const Sources& given) {
  if (const auto found = given.find(name); found != given.end()) return found->second;
  if (const std::optional<std::string_view> text = built_in_model(name)) return std::string(*text);
  if (name.ends_with(".py")) {
    fail<ArgumentError>(
        "'{}' is a plug-in for sasmodels, which only the Python package loads. There, a Model's "
        "`sources` has it as a model file",
        printable(name));
  }
  if (name.find_first_of("./") != std::string::npos) return read_text_file(name);
  if (name.find_first_of("()") != std::string::npos)
    fail<ArgumentError>("a model has no brackets: @ binds first and + last, so write a@S+b@S for (a+b)@S");
  fail<ArgumentError>(
      "there is no model '{:.60}'; expected a model file, or {}, perhaps joined by @, * and +. Python also takes the C "
      "models of an installed sasmodels",
      printable(name), join(models(), ", "));
}

class Builder {
 public:
  Builder(Composition& composition, const Sources& given) : all_(composition), given_(given) {}

  Factor factor(const std::vector<std::string_view>& names, const std::string& prefix) {
    if (names.size() > 2) fail<ArgumentError>("'{}' has more than one structure factor", printable(join(names, "@")));
    Factor result{{model(names[0]), {}}};
    const Definition& shape = *result.shape.model;
    for (const ParameterInfo& parameter : shape.parameters) result.shape.slots.push_back(add(parameter, prefix, ""));
    if (names.size() == 1) return result;

    Part& part = result.structure.emplace(Part{model(names[1]), {}});
    if (shape.has("structure_factor") || !part.model->has("structure_factor")) {
      fail<ArgumentError>("in '{}', expected a shape before the @, and a structure factor after it",
                          printable(join(names, "@")));
    }
    for (const ParameterInfo& parameter : part.model->parameters) {
      const std::size_t same = shape.find(parameter.name);
      const bool is_taken = same < shape.parameters.size(), is_shared = is_taken && parameter.name == "volfraction";
      part.slots.push_back(is_shared ? result.shape.slots[same] : add(parameter, prefix, is_taken ? "_S" : ""));
      result.shares_volfraction |= is_shared;
    }
    if (shape.has_amplitude()) {
      result.beta_slot = all_.slots.add({prefix + "structure_factor_mode", "", 0, 0, 1, Role::Count,
                                         "0 multiplies P and S; 1 is the beta approximation"});
    }
    if (!shape.radii.empty()) {
      std::string modes = "0 radius_effective";
      for (std::size_t i = 0; i < shape.radii.size(); ++i) modes += fmt::format(", {} {}", i + 1, shape.radii[i]);
      result.radius_mode_slot = all_.slots.add(
          {prefix + "radius_effective_mode", "", 1, 0, static_cast<double>(shape.radii.size()), Role::Count, modes});
    }
    return result;
  }

  void add_terms(const std::string& expression) {
    std::vector<std::vector<std::string_view>> products;
    std::size_t count = 0, in_products = 0;
    for (const std::string_view term : pieces(expression, '+')) {
      const std::size_t size = products.emplace_back(pieces(term, '*')).size();
      count += size;
      in_products += size > 1 ? size : 0;
    }
    if (count > 26) fail<ArgumentError>("a model has at most 26 parts, and this has {}", count);
    // As in sasmodels, the parts of products get the first letters.
    char next_in_product = 'A', next_alone = static_cast<char>('A' + in_products);
    for (const std::vector<std::string_view>& product : products) {
      std::string letters;
      while (letters.size() < product.size()) letters += product.size() > 1 ? next_in_product++ : next_alone++;
      Term& term = all_.terms.emplace_back();
      if (products.size() > 1) {
        term.scale_slot = all_.slots.add({letters + "_scale", "", 1, -INFINITY, INFINITY, Role::Plain,
                                          "Factor of " + printable(join(product, "*"))});
      }
      for (std::size_t i = 0; i < product.size(); ++i)
        term.factors.push_back(factor(pieces(product[i], '@'), count > 1 ? letters.substr(i, 1) + "_" : ""));
    }
  }

 private:
  std::shared_ptr<const Definition> model(std::string_view name) {
    auto& model = all_.models[std::string(name)];
    if (!model) model = std::make_shared<Definition>(std::string(name), text_of(std::string(name), given_));
    return model;
  }

  std::size_t add(ParameterInfo parameter, const std::string& prefix, const std::string& suffix) {
    parameter.name = prefix + parameter.name + suffix;
    if (parameter.role == Role::Sld && !all_.spin_slot) {
      all_.spin_slot =
          all_.slots.add({"up_frac_i", "", 0, 0, 1, Role::Magnetic, "Spins that are up before the sample"});
      all_.slots.add({"up_frac_f", "", 0, 0, 1, Role::Magnetic, "Spins that are up after it"});
      all_.slots.add({"up_theta", "degrees", 90, -180, 180, Role::Magnetic, "The polarization's angle to the beam"});
      all_.slots.add({"up_phi", "degrees", 0, -360, 360, Role::Magnetic, "Its angle about the beam"});
    }
    return all_.slots.add(parameter);
  }

  Composition& all_;
  const Sources& given_;
};

}  // namespace

Composition::Composition(const std::string& expression, const Sources& given) {
  slots.add({"scale", "", 1, 0, INFINITY, Role::Plain, "Factor of the whole model"});
  slots.add({"background", "1/cm", 0.001, -INFINITY, INFINITY, Role::Plain, "Added at the end"});
  Builder builder(*this, given);
  // A path may have a + or an @ in it.
  if (given.contains(expression) ||
      (expression.find_first_of("./") != std::string::npos && !file_identity(expression).empty())) {
    terms.push_back({{}, {builder.factor({expression}, "")}});
  } else {
    builder.add_terms(expression);
  }
  const bool is_alone = terms.size() == 1 && terms[0].factors.size() == 1;
  if (is_alone && terms[0].factors[0].shape.model->has("structure_factor")) slots.set_default(background_slot, 0);
}

bool Composition::is_magnetic(const Set& set) const {
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (slots[i].role == Role::Sld && set[i + moment_slot] != 0) return true;
  }
  return false;
}

}  // namespace kernsmith::scattering
