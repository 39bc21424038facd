#include <nanobind/ndarray.h>

#include <kernsmith/solvers/scattering.hpp>

#include "calls.hpp"
#include "host_vectors.hpp"

// The package kernsmith.scattering gives these their faces.
namespace kernsmith::python {

KERNSMITH_CHOICE(scattering::FitMethod, "lm global");

using scattering::Accuracy;
using scattering::Data;
using scattering::FitResult;
using scattering::Model;
using scattering::ParameterInfo;

namespace {

std::vector<double> doubles_of(nb::handle object) { return vector_of<double>(object); }

nb::object column(const std::vector<double>& values) { return values.empty() ? nb::none() : to_numpy(values); }

scattering::Points points_of(nb::handle columns) {
  return {doubles_of(columns[0]), doubles_of(columns[1]), doubles_of(columns[2]),
          doubles_of(columns[3]), doubles_of(columns[4]), doubles_of(columns[5])};
}

nb::object record(const char* name) { return from_package("scattering._records", name); }

}  // namespace

KERNSMITH_CHOICE(Accuracy, "low med high xhigh converged");
KERNSMITH_CHOICE(ParameterInfo::Role, "plain count size angle sld magnetic");

#define KERNSMITH_SCATTERING_RECORD(Type, Name, ...)                                            \
  template <>                                                                                   \
  struct Conversion<scattering::Type> {                                                         \
    static constexpr auto name = nb::detail::const_name("kernsmith.scattering._records." Name); \
    static nb::object write(const scattering::Type& it) { return record(Name)(__VA_ARGS__); }   \
  }
KERNSMITH_SCATTERING_RECORD(ParameterInfo, "ParameterInfo", it.name, it.unit, it.value,
                            nb::make_tuple(it.lower, it.upper), it.role, it.description);
KERNSMITH_SCATTERING_RECORD(Averages, "Averages", it.volume, it.wall_volume, it.effective_radii);
KERNSMITH_SCATTERING_RECORD(FitProgress, "FitProgress", it.is_searching, it.step, it.part, it.reduced_chi_squared,
                            it.evaluations, it.in_series);

template <>
struct Conversion<Data> {
  static constexpr auto name = nb::detail::const_name("kernsmith.scattering._data.Data");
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
    return from_package("scattering._data", "from_columns")(
        to_numpy(at.q), column(at.qy), column(at.dq), column(at.dq_tangential), column(at.slit_length),
        column(at.slit_width), to_numpy(it.intensity), column(it.uncertainty), it.unit, it.title, it.source);
  }
};

// A result goes both ways, so that Python's is plain data, and the library still writes its tables and files.
template <>
struct Conversion<FitResult> {
  static constexpr auto name = nb::detail::const_name("kernsmith.scattering._records.FitResult");

  static nb::dict write(const std::vector<scattering::FittedParameter>& all) {
    nb::dict dict;
    for (const scattering::FittedParameter& it : all) {
      dict[it.name.c_str()] = record("FittedParameter")(
          it.name, it.value, it.uncertainty, nb::make_tuple(it.bounds.lower, it.bounds.upper), it.is_at_bound);
    }
    return dict;
  }

  static nb::object write(const FitResult& it) {
    nb::list curves;
    for (const scattering::FittedCurve& each : it.curves) {
      curves.append(record("FittedCurve")(each.model, each.data, each.parameters, to_numpy(each.intensity),
                                          to_numpy(each.residuals), each.chi_squared));
    }
    return record("FitResult")(write(it.free), write(it.tied),
                               nb::module_::import_("numpy").attr("array")(it.correlations), curves, it.chi_squared,
                               it.reduced_chi_squared, it.degrees_of_freedom, it.evaluations, it.seconds, it.converged,
                               it.notes, it.error.empty() ? nb::none() : nb::cast(it.error));
  }

  static std::vector<scattering::FittedParameter> read_parameters(nb::handle dict) {
    std::vector<scattering::FittedParameter> all;
    for (const nb::handle each : dict.attr("values")()) {
      const auto bounds = python::read<std::vector<double>>(each.attr("bounds"));
      all.push_back({python::read<std::string>(each.attr("name")),
                     python::read<double>(each.attr("value")),
                     python::read<double>(each.attr("uncertainty")),
                     {bounds.at(0), bounds.at(1)},
                     python::read<bool>(each.attr("is_at_bound"))});
    }
    return all;
  }

  static FitResult read(nb::handle object) {
    const nb::object dict = object.attr("__dict__");
    FitResult it{read_parameters(dict["free"]), read_parameters(dict["tied"])};
    for (const nb::handle each : dict["curves"]) {
      const scattering::FittedCurve& curve = it.curves.emplace_back(
          scattering::FittedCurve{python::read<std::string>(each.attr("model")), python::read<Data>(each.attr("data")),
                                  python::read<Values>(each.attr("parameters")), doubles_of(each.attr("intensity")),
                                  doubles_of(each.attr("residuals")), python::read<double>(each.attr("chi_squared"))});
      if (curve.intensity.size() != curve.data.intensity.size() || curve.residuals.size() != curve.intensity.size())
        fail<ArgumentError>("a curve of the result no longer has the size of its data");
    }
    read_into(it.correlations, dict, "correlations");
    read_into(it.chi_squared, dict, "chi_squared");
    read_into(it.reduced_chi_squared, dict, "reduced_chi_squared");
    read_into(it.degrees_of_freedom, dict, "degrees_of_freedom");
    read_into(it.evaluations, dict, "evaluations");
    read_into(it.seconds, dict, "seconds");
    read_into(it.converged, dict, "converged");
    read_into(it.notes, dict, "notes");
    it.error = python::read<std::optional<std::string>>(dict["error"]).value_or("");
    return it;
  }
};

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
    read_into(it.method, dict, "method");
    read_into(it.seed, dict, "seed");
    read_into(it.population, dict, "population");
    read_into(it.max_generations, dict, "max_generations");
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
      .def_static("names", &scattering::models)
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
  module.def("fit_table", [](const FitResult& result) { return result.table(); });
  module.def("fit_json", [](const FitResult& result) { return result.json(); });
  module.def("fit_plot", [](const FitResult& result, const std::string& title) { return result.plot(title); });
  module.def("save_fit", released([](const FitResult& result, const std::string& path) { result.save(path); }));
  module.def("fit_scattering", fit, "models"_a, "data"_a, "options"_a, "chained"_a.none(), "progress"_a.none());
  module.def("load_scattering",
             released([](const std::string& path, const std::string& q_unit, const std::vector<std::string>& columns,
                         const std::optional<std::string>& decimal, bool is_one) {
               const scattering::DataOptions options{q_unit, columns, load_options({}, {}, decimal).decimal};
               return is_one ? std::vector{scattering::load(path, options)} : scattering::load_entries(path, options);
             }),
             "path"_a, "q_unit"_a, "columns"_a, "decimal"_a.none(), "is_one"_a);
}

}  // namespace kernsmith::python
