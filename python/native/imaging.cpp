#include <kernsmith/solvers/imaging.hpp>

#include "calls.hpp"

// The package kernsmith.imaging is the only user of these.
namespace kernsmith::python {
namespace {

#define KS_TAKE(name) read_into(options.name, given, #name)

// One number stands for all of them.
template <std::size_t count>
std::array<double, count> numbers_named(nb::handle given, const char* key) {
  std::vector<double> numbers;
  read_into(numbers, given, key);
  if (numbers.size() == 1 && count == 2) numbers.push_back(numbers[0]);
  if (numbers.size() != count) fail<ArgumentError>("{} has {} numbers; expected {}", key, numbers.size(), count);
  std::array<double, count> all{};
  std::ranges::copy(numbers, all.begin());
  return all;
}

Boundary mode_of(nb::handle given) {
  std::string name;
  read_into(name, given, "mode");
  return parse_boundary(name);
}

imaging::LensOptions lens_options_of(const nb::dict& given) {
  imaging::LensOptions options;
  KS_TAKE(pixel_size), KS_TAKE(order), KS_TAKE(prefilter), KS_TAKE(shape);
  return options;
}

imaging::PansharpenOptions sharpening_of(const nb::dict& given) {
  imaging::PansharpenOptions options;
  if (!given["ratio"].is_none()) options.ratio = numbers_named<2>(given, "ratio");
  if (!given["offset"].is_none()) options.offset = numbers_named<2>(given, "offset");
  KS_TAKE(nodata), KS_TAKE(pan_nodata), KS_TAKE(band_axis), KS_TAKE(dtype);
  return options;
}

Anything as_tuple(const imaging::Deflection& it) { return nb::make_tuple(wrap(it.dx), wrap(it.dy)); }

Anything as_tuple(const imaging::Components& it) {
  return nb::make_tuple(it.pixels, it.means, it.variances, it.axis, it.pan_mean, it.pan_deviation, it.correlation);
}

void bind_filters(nb::module_& module) {
  module.def("gaussian_blur", [](const Array& image, const nb::dict& given) {
    imaging::BlurOptions options{.mode = mode_of(given)};
    KS_TAKE(cval), KS_TAKE(truncate), KS_TAKE(dtype);
    return without_lock(
        [&, sigmas = numbers_named<2>(given, "sigma")] { return gaussian_blur(image, sigmas, options); });
  });
  module.def("to_gray", [](const Array& image, const nb::dict& given) {
    imaging::GrayOptions options;
    const nb::object weights = given["weights"];
    options.weights = !nb::isinstance<nb::str>(weights)            ? numbers_named<3>(given, "weights")
                      : read_choice(weights, "rec601 rec709") == 0 ? imaging::rec601
                                                                   : imaging::rec709;
    KS_TAKE(dtype);
    return without_lock([&] { return to_gray(image, options); });
  });
  module.def("normalize", released(&imaging::normalize), "image"_a, "low"_a, "high"_a, "dtype"_a.none());
}

void bind_warps(nb::module_& module) {
  module.def("warp", [](const Array& image, const Array& dx, const Array& dy, const nb::dict& given) {
    imaging::WarpOptions options{.mode = mode_of(given)};
    KS_TAKE(order), KS_TAKE(cval), KS_TAKE(prefilter), KS_TAKE(dtype);
    return without_lock([&] { return warp(image, dx, dy, options); });
  });
  module.def("lens", [](const Array& map, const Array& dx, const Array& dy, const nb::dict& given) {
    return without_lock([&, options = lens_options_of(given)] { return lens(map, {dx, dy}, options); });
  });
  module.def("lens_by_potential", [](const Array& map, const Array& potential, const nb::dict& given) {
    return without_lock([&, options = lens_options_of(given)] { return lens(map, potential, options); });
  });
  module.def("deflection", [](const Array& potential, const nb::dict& given) {
    return as_tuple(without_lock([&, options = lens_options_of(given)] { return deflection(potential, options); }));
  });
  module.def("inverse_deflection", [](const Array& dx, const Array& dy, const nb::dict& given) {
    return as_tuple(
        without_lock([&, options = lens_options_of(given)] { return inverse_deflection({dx, dy}, options); }));
  });
  module.def("magnification", [](const Array& dx, const Array& dy, const nb::dict& given) {
    return without_lock([&, options = lens_options_of(given)] { return magnification({dx, dy}, options); });
  });
}

void bind_pansharpening(nb::module_& module) {
  module.def("pansharpen", [](const Array& bands, const Array& pan, const nb::dict& given) {
    return without_lock([&, options = sharpening_of(given)] { return pansharpen(bands, pan, options); });
  });
  module.def("principal_components", [](const Array& bands, const Array& pan, const nb::dict& given) {
    return as_tuple(
        without_lock([&, options = sharpening_of(given)] { return principal_components(bands, pan, options); }));
  });
  module.def(
      "pansharpen_files",
      [](const std::vector<std::string>& bands, const std::string& pan, const std::string& result, const Where& device,
         const nb::dict& given) {
        imaging::SceneOptions options{sharpening_of(given)};
        KS_TAKE(compress), KS_TAKE(piece_bytes);
        options.device = device.device, options.progress = progress_to(given["progress"]);
        return as_tuple(without_lock([&] { return pansharpen_files(bands, pan, result, options); }));
      },
      "bands"_a, "pan"_a, "result"_a, "device"_a.none(), "options"_a);
}

#undef KS_TAKE

}  // namespace

void bind_imaging(nb::module_& module) { bind_filters(module), bind_warps(module), bind_pansharpening(module); }

}  // namespace kernsmith::python
