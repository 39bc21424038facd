#include "solvers/scattering/kernel_source.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "base/kernel_forms.hpp"
#include "base/text.hpp"
#include "solvers/common/programs.hpp"

namespace kernsmith::scattering {
namespace {

constexpr std::string_view offered =
    "square cube sine cosine sinc ball_factor disc_factor ball_volume disc_area ball disc slab spheroid wave_moments "
    "radius_of_volume cylinder_radius spheroid_radius odd_size";

std::string file(std::string_view name) { return solvers::source_files({fmt::format("scattering/kernels/{}", name)}); }

std::string each(std::string_view macro, const Definition& model, const std::vector<std::size_t>& chosen) {
  std::string text = fmt::format("#define {}(X)", macro);
  for (std::size_t i = 0; i < chosen.size(); ++i) text += fmt::format(" X({}, {})", i, model.fields[chosen[i]]);
  return text + "\n";
}

// How many components of q the model is called with; 0 for the detector's own two.
int axes_of(const Definition& model, const Form& form) {
  if (form.is_2d && model.has("detector_intensity")) return 0;
  return model.angles > 0 && (form.is_2d || form.averages) ? model.angles : 1;
}

std::string evaluation(const Definition& model, int axes) {
  const std::string_view q = axes == 1 ? "a" : axes == 2 ? "a, c" : "a, b, c";
  constexpr std::string_view squared = "*f1 = 0.01 * {}(p, {}), *f2 = *f1 * *f1";
  if (axes == 0) return "*f2 = detector_intensity(p, a, b)";
  if (model.has("section")) return fmt::format(squared, "section", axes == 2 ? "a" : "a, b");
  if (model.has("amplitude")) return fmt::format(squared, "amplitude", q);
  if (axes > 1) return fmt::format("*f2 = oriented_intensity(p, {})", q);
  if (model.has("mean_amplitudes")) return "mean_amplitudes(p, a, f1, f2)";
  return model.has("intensity") ? "*f2 = intensity(p, a)" : "*f2 = structure_factor(p, a)";
}

// The macros through which the kernel reaches the model.
std::string hooks(const Definition& model, const Form& form) {
  std::vector<std::size_t> all, slds;
  for (std::size_t i = 0; i < model.parameters.size(); ++i) {
    all.push_back(i);
    if (model.parameters[i].role == Role::Sld && form.is_2d) slds.push_back(i);
  }
  const std::vector<std::size_t> sizes = mesh_sizes(model);
  std::string text =
      each("KS_EACH_VALUE", model, all) + each("KS_EACH_SIZE", model, sizes) + each("KS_EACH_SLD", model, slds);
  const auto define = [&](std::string_view name, const auto& value) {
    text += fmt::format("#define {} {}\n", name, value);
  };
  define("KS_VALUES", all.size());
  define("KS_SLDS", slds.size());
  define("KS_SET_SIZE", fmt::format("(ks_size_tables + {})", 2 * sizes.size()));
  define("KS_TWO_D", int{form.is_2d});
  define("KS_AVERAGES", int{form.averages});
  define("KS_ANGLES", form.is_2d ? model.angles : 0);
  define("KS_AXES", axes_of(model, form));
  define("KS_BLOCK", form.block);
  define("KS_LANES", form.lanes);
  define("KS_SMALLEST_RULE", form.smallest_rule);
  define("KS_SECTORS", form.sectors);
  if (model.prism) define("KS_LENGTH", model.fields[*model.prism]);
  define("KS_EVALUATE(p, a, b, c, f1, f2)", evaluation(model, axes_of(model, form)));
  define("KS_PREPARE(p)", model.has("prepare") ? "prepare(p)" : "");
  define("KS_IS_VALID(p)", model.has("is_valid") ? "is_valid(p)" : "1");
  define("KS_VOLUME(p)", model.has("volume") ? "volume(p)" : "1.0");
  define("KS_WALL_VOLUME(p, outer)", model.has("wall_volume") ? "wall_volume(p)" : "outer");
  define("KS_RADIUS(p, mode)", model.has("effective_radius") ? "effective_radius(p, mode)" : "0.0");
  return text;
}

}  // namespace

Form::Form(const Definition& model, const Device& device, DType type, bool two_d)
    : dtype(model.needs_double && device.info().has_float64 ? DType::Float64 : type),
      is_2d(two_d),
      averages(!two_d && model.is_averaged()),
      cost(two_d && model.angles > 0 && !model.is_averaged() ? std::sqrt(model.cost) : model.cost),
      sectors(model.has_mirrors ? 4 : 1) {
  const bool is_gpu = takes_gpu_form(device);
  block = is_gpu ? 128 : 1;
  // On a GPU, two lanes share the walk over the mesh where there are q or directions to spare. A costly model has loops
  // of its own, which keep the lanes from being vectorized.
  lanes = cost > 10 ? 1 : !is_gpu ? 16 : two_d || model.angles == 3 ? 2 : 1;
  smallest_rule = std::max(lanes, 2);
}

std::vector<std::size_t> mesh_sizes(const Definition& model) {
  std::vector<std::size_t> sizes;
  for (std::size_t i = 0; i < model.parameters.size(); ++i) {
    if (model.parameters[i].role == Role::Size && model.prism != i) sizes.push_back(i);
  }
  return sizes;
}

Program make_program(const Definition& model, const Form& form) {
  const bool is_double = form.dtype == DType::Float64;
  std::string source = fmt::format("#define KS_DOUBLE {}\ntypedef double real;\n", int{is_double});
  source += file("polynomials.h") + file("functions.h") + file("radii.h") + file("layout.h");
  // A model's own function goes before one that is offered, so that a later release can offer more.
  for (const std::string_view name : split(offered, " ")) {
    if (!model.has(name)) source += fmt::format("#define {0}(...) ks_{0}(__VA_ARGS__)\n", name);
  }
  source += fmt::format("typedef struct {{ double {}; }} Parameters;\n",
                        model.members.empty() ? "ks_nothing" : join(model.members, ", "));
  // Initial values would have to fit OpenCL's constant memory.
  for (const auto& [name, table] : model.tables) source += fmt::format("__device__ real {}[{}];\n", name, table.size());
  std::string name = printable(model.name);
  std::ranges::replace_if(name, [](char c) { return c == '"' || c == '\\'; }, '?');
  source += fmt::format("#line 1 \"{}\"\n{}\n\n#line 1 \"<kernsmith>\"\n", name, model.text);
  source += hooks(model, form) + file("mesh.h") + file("sums.h") + file("scatter.cu");
  return Program(std::move(source), {.precision = is_double ? Precision::Double : Precision::Single,
                                     .language = Language::Cuda,
                                     .name = name,
                                     .is_template = false});
}

}  // namespace kernsmith::scattering
