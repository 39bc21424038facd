#pragma once

#include <kernsmith/device.hpp>
#include <kernsmith/dtype.hpp>
#include <kernsmith/internals.hpp>
#include <kernsmith/solvers/scattering/points.hpp>
#include <kernsmith/value.hpp>
#include <memory>
#include <span>

namespace kernsmith::scattering {

namespace detail {
class ModelState;
}

struct ParameterInfo {
  enum class Role {
    Plain,
    Count,     ///< A whole number.
    Size,      ///< Can have a distribution: NAME_pd, NAME_pd_n, NAME_pd_nsigma and NAME_pd_type.
    Angle,     ///< Can have jitter, by the same four. Counts only in 2-D.
    Sld,       ///< A scattering length density.
    Magnetic,  ///< Counts only in 2-D.
  };

  std::string name;
  std::string unit;
  double value = 0;  ///< The default.
  double lower = 0;
  double upper = 0;
  Role role = Role::Plain;
  std::string description = {};
};

/// The texts of model files, by the names that an expression has for them.
using Sources = std::map<std::string, std::string, std::less<>>;

struct ModelOptions {
  /// Unset: the best device when it is first evaluated.
  std::optional<Device> device = {};
  /// Looked at before the built-in models and before files.
  Sources sources = {};
};

struct IntensityOptions {
  /// A point of the mesh of sizes and angles counts only if its weight is above this.
  double cutoff = 0;
  DType dtype = DType::Float32;  ///< Or Float64.
  Accuracy accuracy = Accuracy::Low;
};

/// The points of one parameter's distribution, and weights that add up to 1.
struct Distribution {
  std::vector<double> points;
  std::vector<double> weights;
};

/// Means over the mesh of sizes.
struct Averages {
  double volume = 0;
  double wall_volume = 0;               ///< The same, unless the particle is hollow.
  std::vector<double> effective_radii;  ///< For modes 1, 2 and so on.
};

/// A handle to a model of scattering. It compiles when it is first evaluated, once for each dtype and for 1-D and 2-D,
/// and keeps its latest points on the device. Safe from several threads, which take turns.
class Model {
 public:
  /// A built-in name or a model file, or several joined by `@` (a structure factor), `*` and `+`.
  /// Throws ArgumentError, and FileError.
  explicit Model(std::string expression, ModelOptions options = {});

  const std::string& name() const;
  const std::string& title() const;
  const std::vector<ParameterInfo>& parameters() const;
  /// What `radius_effective_mode` 1, 2 and so on mean. Empty for sums and products.
  std::vector<std::string> radius_modes() const;
  /// The texts of its parts, with which the same model can be made anywhere.
  Sources sources() const;
  const ModelOptions& options() const;
  Device device() const;

  /// I in 1/cm at each point. Parameters that are not given have their defaults.
  /// Throws ArgumentError, naming the parameter, for values that have no meaning or no finite result.
  std::vector<double> intensity(const Points& points, const Values& parameters = {},
                                const IntensityOptions& options = {}) const;
  /// For several sets of parameters at once: the intensities of the first set, then those of the second, and so on.
  std::vector<double> intensities(const Points& points, std::span<const Values> batch,
                                  const IntensityOptions& options = {}) const;

  /// Of a size; or of an angle, as offsets from its mean.
  Distribution distribution(std::string_view parameter, const Values& parameters) const;
  /// In float64 where the device has it. Throws ArgumentError for a sum or a product.
  Averages averages(const Values& parameters = {}, double cutoff = 0) const;

 private:
  friend struct kernsmith::detail::Internals;
  detail::ModelState& state() const { return *state_; }

  std::shared_ptr<detail::ModelState> state_;
};

/// The names of the built-in models.
std::vector<std::string> models();

}  // namespace kernsmith::scattering
