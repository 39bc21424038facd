#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "flags.hpp"
#include "saves.hpp"
#include "words.hpp"

namespace kernsmith::cli {
namespace {

// Files or numbers, read on the host first, since they decide whether the device needs float64. The first leads.
std::vector<Array> read_operands(const std::vector<std::string>& words, const FilterFlags& flags) {
  std::vector<Array> arrays;
  for (const std::string& word : words) {
    const std::optional<double> number = arrays.empty() ? std::nullopt : parse_real(word);
    arrays.push_back(number ? full({}, *number, DType::Float64, Device("cpu"))
                            : imaging::load_image(word, Device("cpu")));
  }
  const DType own = arrays[0].dtype();
  const bool is_single = size_of(own) <= 2 || own == DType::Float32 || own == DType::Complex64;
  const Device device = open_device(flags.device, !is_single || flags.dtype == "float64");
  for (Array& array : arrays) {
    if (array.dtype() == DType::Float64 && is_single && !device.info().has_float64)
      array = array.astype(DType::Float32);
    if (array.device() != device) array = array.copy(device);
  }
  return arrays;
}

void save_and_report(const std::vector<Save>& saves, bool json) {
  check_saves(saves);
  Json report = {{"device", saves[0].array.device().id()}};
  for (const Save& save : saves)
    report[save.name] = {{"file", save.path}, {"dtype", name_of(save.array.dtype())}, {"shape", save.array.shape()}};
  report.update(write_saves(saves, json));
  if (json) print_json(report);
}

void save_image(const Array& image, const FilterFlags& flags, bool json) {
  save_and_report({{"image", flags.save, image}}, json);
}

Boundary parse_mode(const std::string& word, Boundary otherwise) {
  try {
    return word.empty() ? otherwise : parse_boundary(word);
  } catch (const ArgumentError& error) {
    throw UsageError(error.what());
  }
}

std::vector<std::pair<std::string, std::string>> parse_lens_saves(const FilterFlags& flags) {
  constexpr std::array known{"map", "dx", "dy", "inverse_dx", "inverse_dy", "magnification"};
  std::vector<std::pair<std::string, std::string>> saves;
  for (const std::string& word : flags.saves) {
    const auto& [what, path] =
        saves.emplace_back(word.find('=') == word.npos ? std::pair("map", word) : split_assignment(word, "WHAT=FILE"));
    if (std::ranges::count(known, what) == 0)
      fail<UsageError>("--save has '{}'; expected one of {}", printable(what), join(known, ", "));
    if (what == "map" && flags.image.empty()) fail<UsageError>("there is no map to lens");
  }
  if (saves.empty()) fail<UsageError>("give --save, with a file for the result");
  return saves;
}

}  // namespace

void run_blur(const FilterFlags& flags, bool json) {
  const imaging::BlurOptions options{parse_mode(flags.mode, Boundary::Reflect), flags.cval, flags.truncate,
                                     parse_pixel_type(flags.dtype)};
  const std::array<double, 2> sigmas = parse_pair("--sigma", flags.sigma);
  save_image(gaussian_blur(read_operands({flags.image}, flags)[0], sigmas, options), flags, json);
}

void run_gray(const FilterFlags& flags, bool json) {
  imaging::GrayOptions options{flags.weights == "rec709" ? imaging::rec709 : imaging::rec601,
                               parse_pixel_type(flags.dtype)};
  if (flags.weights != "rec601" && flags.weights != "rec709")
    std::ranges::copy(parse_numbers("--weights", flags.weights, {3}, "rec601, rec709 or R,G,B"),
                      options.weights.begin());
  save_image(to_gray(read_operands({flags.image}, flags)[0], options), flags, json);
}

void run_normalize(const FilterFlags& flags, bool json) {
  const std::vector<double> range = parse_numbers("--range", flags.range, {2}, "LOW:HIGH");
  save_image(
      imaging::normalize(read_operands({flags.image}, flags)[0], range[0], range[1], parse_pixel_type(flags.dtype)),
      flags, json);
}

void run_warp(const FilterFlags& flags, bool json) {
  if (flags.dx.empty() && flags.dy.empty()) fail<UsageError>("give --dx, --dy or both");
  const imaging::WarpOptions options{flags.order, parse_mode(flags.mode, Boundary::Wrap), flags.cval,
                                     !flags.no_prefilter, parse_pixel_type(flags.dtype)};
  const auto arrays =
      read_operands({flags.image, flags.dx.empty() ? "0" : flags.dx, flags.dy.empty() ? "0" : flags.dy}, flags);
  save_image(warp(arrays[0], arrays[1], arrays[2], options), flags, json);
}

void run_lens(const FilterFlags& flags, bool json) {
  const auto wanted = parse_lens_saves(flags);
  if (flags.potential.empty() && (flags.dx.empty() || flags.dy.empty()))
    fail<UsageError>("give --dx and --dy, or --potential");
  const std::optional<Shape> shape = flags.shape.empty() ? Shape{} : parse_extents(flags.shape, ",x");
  if (!shape) fail<UsageError>("--shape is '{}'; expected H,W", printable(flags.shape));
  imaging::LensOptions options{flags.pixel_size, flags.order, !flags.no_prefilter, *shape};
  std::vector<std::string> words{flags.image, flags.potential, flags.dx, flags.dy};
  std::erase(words, "");
  const std::vector<Array> arrays = read_operands(words, flags);
  if (options.shape.empty() && arrays[0].ndim() == 2 && !is_complex(arrays[0].dtype()))
    options.shape = arrays[0].shape();
  const auto whole = [&](const Array& shift) { return shift.ndim() == 0 ? broadcast_to(shift, options.shape) : shift; };
  const imaging::Deflection field = flags.potential.empty()
                                        ? imaging::Deflection{whole(arrays.end()[-2]), whole(arrays.back())}
                                        : deflection(arrays.back(), options);
  std::optional<imaging::Deflection> inverse;
  std::vector<Save> saves;
  for (const auto& [what, path] : wanted) {
    if (what.starts_with("inverse") && !inverse) inverse = inverse_deflection(field, options);
    const imaging::Deflection& pair = what.starts_with("inverse") ? *inverse : field;
    saves.push_back({what, path,
                     what == "map"             ? lens(arrays[0], field, options)
                     : what == "magnification" ? magnification(field, options)
                     : what.ends_with("dx")    ? pair.dx
                                               : pair.dy});
  }
  save_and_report(saves, json);
}

}  // namespace kernsmith::cli
