#include <kernsmith/solvers/imaging.hpp>

#include "calls.hpp"

// Frames, correlation and tracking. The package kernsmith.imaging is the only user of these.
namespace kernsmith::python {
namespace {

#define KS_TAKE(name) read_into(options.name, given, #name)

template <class Options>
void take_support(Options& options, const nb::dict& given) {
  if (!given["mask"].is_none()) options.mask = to_array(given["mask"]);
  if (given["region"].is_none()) return;
  std::vector<std::int64_t> ends;
  read_into(ends, given, "region");
  if (ends.size() != 4) fail<ArgumentError>("the region has {} numbers; expected x0, y0, x1 and y1", ends.size());
  options.region = {ends[0], ends[1], ends[2], ends[3]};
}

imaging::MatchOptions match_options_of(const nb::dict& given) {
  imaging::MatchOptions options;
  take_support(options, given);
  KS_TAKE(order), KS_TAKE(levels), KS_TAKE(tolerance), KS_TAKE(max_iterations), KS_TAKE(min_correlation);
  return options;
}

template <class... Arrays>
Anything tuple_of(const Arrays&... arrays) {
  return nb::make_tuple(wrap(arrays)...);
}

void bind_frames(nb::module_& module) {
  using Self = imaging::Frames;
  nb::class_<Self>(module, "Frames")
      .def("__init__", [](Self* self, const std::string& path,
                          const Device& device) { without_lock([&] { new (self) Self(path, device); }); })
      .def("read", released(&Self::read))
      .def_prop_ro("size", &Self::size);
  module.def("load_image", released(&imaging::load_image));
}

void bind_correlator(nb::module_& module) {
  using Self = imaging::Correlator;
  nb::class_<Self>(module, "Correlator")
      .def("__init__",
           [](Self* self, const Array& reference, const nb::dict& given) {
             imaging::CorrelationOptions options{match_options_of(given)};
             if (!given["basis"].is_none()) options.basis = to_array(given["basis"]);
             KS_TAKE(fields);
             without_lock([&] { new (self) Self(reference, options); });
           })
      .def("correlate",
           [](const Self& self, const Array& frame) {
             const imaging::Motion it = without_lock([&] { return self.correlate(frame); });
             return Anything(nb::make_tuple(static_cast<int>(it.status), it.u, it.v, it.du_dx, it.du_dy, it.dv_dx,
                                            it.dv_dy, it.parameters, it.correlation, it.coverage, it.iterations));
           })
      .def("set_reference", released(&Self::set_reference))
      .def("rebase", released(&Self::rebase))
      .def("displacement",
           [](const Self& self) {
             const auto [u, v] = without_lock([&] { return self.displacement(); });
             return tuple_of(u, v);
           })
      .def_prop_ro("device", &Self::device);
}

void bind_subsets(nb::module_& module) {
  using Self = imaging::SubsetCorrelator;
  nb::class_<Self>(module, "SubsetCorrelator")
      .def("__init__",
           [](Self* self, const Array& reference, const nb::dict& given) {
             imaging::SubsetOptions options{match_options_of(given)};
             KS_TAKE(size), KS_TAKE(step), KS_TAKE(window);
             options.strain = static_cast<imaging::Strain>(read_choice(given["strain"], "small green"));
             without_lock([&] { new (self) Self(reference, options); });
           })
      .def("correlate",
           [](const Self& self, const Array& frame) {
             const imaging::Fields it = without_lock([&] { return self.correlate(frame); });
             return tuple_of(it.x, it.y, it.u, it.v, it.du_dx, it.du_dy, it.dv_dx, it.dv_dy, it.exx, it.eyy, it.exy,
                             it.correlation, it.status);
           })
      .def("set_reference", released(&Self::set_reference))
      .def("rebase", released(&Self::rebase))
      .def_prop_ro("device", &Self::device);
}

void bind_tracking(nb::module_& module) {
  using Self = imaging::Tracker;
  nb::class_<Self>(module, "Tracker")
      .def("__init__",
           [](Self* self, const Array& first, const Array& points, const nb::dict& given) {
             imaging::TrackOptions options{match_options_of(given)};
             KS_TAKE(size);
             without_lock([&] { new (self) Self(first, points, options); });
           })
      .def("track",
           [](const Self& self, const Array& frame) {
             const imaging::Tracks it = without_lock([&] { return self.track(frame); });
             return tuple_of(it.points, it.correlation, it.status);
           })
      .def_prop_ro("device", &Self::device);
  module.def("find_features", [](const Array& image, const nb::dict& given) {
    imaging::FeatureOptions options;
    take_support(options, given);
    KS_TAKE(count), KS_TAKE(quality), KS_TAKE(min_distance);
    return without_lock([&] { return find_features(image, options); });
  });
  module.def(
      "corners",
      [](const Array& frames, const std::optional<std::int64_t>& background) {
        const imaging::Corners it = without_lock([&] { return imaging::corners(frames, background); });
        return Anything(nb::make_tuple(wrap(it.positions), it.left, it.right, it.up, it.down, it.background));
      },
      "frames"_a, "background"_a.none());
}

#undef KS_TAKE

}  // namespace

void bind_matching(nb::module_& module) {
  bind_frames(module), bind_correlator(module), bind_subsets(module), bind_tracking(module);
}

}  // namespace kernsmith::python
