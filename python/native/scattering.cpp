#include <nanobind/ndarray.h>

#include <kernsmith/solvers/scattering.hpp>

#include "calls.hpp"

// The package kernsmith.scattering gives these their faces.
namespace kernsmith::python {

using scattering::Accuracy;
using scattering::Data;
using scattering::FitResult;
using scattering::Model;
using scattering::ParameterInfo;

namespace {

using Doubles = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;

// From None, or a contiguous array of float64.
std::vector<double> doubles_of(nb::handle object) {
  if (object.is_none()) return {};
  const auto array = nb::cast<Doubles>(object, false);
  return {array.data(), array.data() + array.size()};
}

template <class T>
nb::object to_numpy(std::vector<T> values) {
  auto* const kept = new std::vector<T>(std::move(values));
  const nb::capsule owner(kept, [](void* pointer) noexcept { delete static_cast<std::vector<T>*>(pointer); });
  return nb::cast(nb::ndarray<nb::numpy, T>(kept->data(), {kept->size()}, owner));
}

nb::object column(const std::vector<double>& values) { return values.empty() ? nb::none() : to_numpy(values); }

scattering::Points points_of(nb::handle columns) {
  return {doubles_of(columns[0]), doubles_of(columns[1]), doubles_of(columns[2]),
          doubles_of(columns[3]), doubles_of(columns[4]), doubles_of(columns[5])};
}

nb::object record(const char* name) { return from_package("scattering.records", name); }

}  // namespace

KERNSMITH_CHOICE(Accuracy, "low med high xhigh converged");
KERNSMITH_CHOICE(ParameterInfo::Role, "plain count size angle sld magnetic");

#define KERNSMITH_SCATTERING_RECORD(Type, Name, ...)                                           \
  template <>                                                                                  \
  struct Conversion<scattering::Type> {                                                        \
    static constexpr auto name = nb::detail::const_name("kernsmith.scattering.records." Name); \
    static nb::object write(const scattering::Type& it) { return record(Name)(__VA_ARGS__); }  \
  }
KERNSMITH_SCATTERING_RECORD(ParameterInfo, "Parameter", it.name, it.unit, it.value, nb::make_tuple(it.lower, it.upper),
                            it.role, it.description);
KERNSMITH_SCATTERING_RECORD(Averages, "Averages", it.volume, it.wall_volume, it.effective_radii);
KERNSMITH_SCATTERING_RECORD(FitProgress, "FitProgress", it.is_searching, it.step, it.part, it.reduced_chi_squared,
                            it.evaluations, it.in_series);
KERNSMITH_SCATTERING_RECORD(FittedParameter, "FittedParameter", it.name, it.value, it.uncertainty,
                            nb::make_tuple(it.bounds.lower, it.bounds.upper), it.is_at_bound);

template <>
struct Conversion<Data> {
  static constexpr auto name = nb::detail::const_name("kernsmith.scattering.data.Data");
  static Data read(nb::handle object) {
    const nb::object columns = object.attr("_columns")();
    return {points_of(columns),
            doubles_of(columns[6]),
            doubles_of(columns[7]),
            python::read<std::string>(object.attr("unit")),
            python::read<std::string>(object.attr("title")),
            python::read<std::string>(object.attr("source"))};
  }
  static nb::object write(const Data& it) {
    const scattering::Points& at = it.points;
    return from_package("scattering.data", "from_columns")(
        to_numpy(at.q), column(at.qy), column(at.dq), column(at.dq_tangential), column(at.slit_length),
        column(at.slit_width), to_numpy(it.intensity), column(it.uncertainty), it.unit, it.title, it.source);
  }
};

KERNSMITH_SCATTERING_RECORD(FittedCurve, "FittedCurve", it.model, it.data, it.parameters, to_numpy(it.intensity),
                            to_numpy(it.residuals), it.chi_squared);

template <>
struct Conversion<scattering::FitOptions> : MappingConversion<Values> {
  static scattering::FitOptions read(nb::handle dict) {
    scattering::FitOptions it;
    for (const nb::handle each : dict["free"])
      it.free.push_back(
          {python::read<std::string>(each[0]), {python::read<double>(each[1]), python::read<double>(each[2])}});
    read_into(it.parameters, dict, "parameters");
    read_into(it.ties, dict, "ties");
    read_into(it.separate, dict, "separate");
    read_into(it.q_range.lower, dict, "q_min");
    read_into(it.q_range.upper, dict, "q_max");
    read_into(it.global, dict, "global");
    read_into(it.seed, dict, "seed");
    read_into(it.population, dict, "population");
    read_into(it.generations, dict, "generations");
    read_into(it.max_iterations, dict, "max_iterations");
    read_into(it.cutoff, dict, "cutoff");
    read_into(it.dtype, dict, "dtype");
    read_into(it.accuracy, dict, "accuracy");
    return it;
  }
};

namespace {

Anything intensities(const Model& model, const nb::tuple& columns, const std::vector<Values>& batch, double cutoff,
                     DType dtype, Accuracy accuracy) {
  const scattering::Points points = points_of(columns);
  std::vector<double> all = without_lock([&] { return model.intensities(points, batch, {cutoff, dtype, accuracy}); });
  return dtype == DType::Float64 ? to_numpy(std::move(all)) : to_numpy(std::vector<float>(all.begin(), all.end()));
}

// `chained` is unset for one fit of all the data.
std::vector<FitResult> fit(const std::vector<Model>& models, const std::vector<Data>& data,
                           scattering::FitOptions options, std::optional<bool> chained, nb::handle progress) {
  if (!progress.is_none()) {
    options.progress = [&](const scattering::FitProgress& state) {
      const Locked locked;
      return !progress(state).is(Py_False);
    };
  }
  return without_lock([&] {
    return chained ? fit_series(models.at(0), data, options, *chained)
                   : std::vector{scattering::fit(models, data, options)};
  });
}

}  // namespace

void bind_scattering(nb::module_& module) {
  nb::class_<Model>(module, "ScatteringModel")
      .def("__init__",
           released([](Model* self, const std::string& expression, const std::optional<Device>& device,
                       const scattering::Sources& sources) { new (self) Model(expression, {device, sources}); }),
           "expression"_a, "device"_a.none(), "sources"_a)
      .def_static("names", &Model::names)
      .def_prop_ro("name", &Model::name)
      .def_prop_ro("title", &Model::title)
      .def("parameters", &Model::parameters)
      .def("radius_modes", &Model::radius_modes)
      .def("sources", &Model::sources)
      .def("device", released(&Model::device))
      .def("intensities", intensities)
      .def("averages", released(&Model::averages))
      .def("distribution", [](const Model& self, const std::string& name, const Values& values) {
        scattering::Distribution made = without_lock([&] { return self.distribution(name, values); });
        return Anything(nb::make_tuple(to_numpy(std::move(made.points)), to_numpy(std::move(made.weights))));
      });
  nb::class_<FitResult>(module, "ScatteringFit")
      .def_ro("free", &FitResult::free)
      .def_ro("tied", &FitResult::tied)
      .def_ro("correlations", &FitResult::correlations)
      .def_ro("curves", &FitResult::curves)
      .def_ro("chi_squared", &FitResult::chi_squared)
      .def_ro("reduced_chi_squared", &FitResult::reduced_chi_squared)
      .def_ro("degrees_of_freedom", &FitResult::degrees_of_freedom)
      .def_ro("evaluations", &FitResult::evaluations)
      .def_ro("seconds", &FitResult::seconds)
      .def_ro("converged", &FitResult::converged)
      .def_ro("notes", &FitResult::notes)
      .def_ro("error", &FitResult::error)
      .def("table", &FitResult::table)
      .def("json", released(&FitResult::json))
      .def("plot", released(&FitResult::plot))
      .def("save", released(&FitResult::save));
  module.def("fit_scattering", fit, "models"_a, "data"_a, "options"_a, "chained"_a.none(), "progress"_a.none());
  module.def("load_scattering",
             released([](const std::string& path, const std::string& q_unit, const std::string& columns, bool is_one) {
               return is_one ? std::vector{scattering::load_data(path, {q_unit, columns})}
                             : scattering::load_entries(path, {q_unit, columns});
             }));
}

}  // namespace kernsmith::python
