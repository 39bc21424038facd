#include "base/errors.hpp"
#include "base/text.hpp"
#include "solvers/imaging/pansharpening/piece.hpp"
#include "solvers/imaging/pixels.hpp"

namespace kernsmith::imaging {
namespace {

detail::Piece whole_piece(const Array& bands, const Array& pan, const PansharpenOptions& options) {
  const bool is_last = detail::has_bands_last(bands, options.band_axis);
  detail::check_band_count(bands.shape()[is_last ? 2 : 0]);
  if (pan.ndim() != 2 || is_complex(pan.dtype())) {
    fail<ArgumentError>("the pan band is {} of shape {}; expected real numbers of (height, width)",
                        name_of(pan.dtype()), format_shape(pan.shape()));
  }
  detail::check_device(pan, bands.device(), "the pan band");
  const Array planes = is_last ? detail::readable(bands).transpose({2, 0, 1}) : detail::readable(bands);
  return {planes, detail::readable(pan),
          detail::placements_of({planes.shape()[1], planes.shape()[2]}, pan.shape(), options), options.nodata,
          options.pan_nodata ? options.pan_nodata : options.nodata};
}

}  // namespace

Components principal_components(const Array& bands, const Array& pan, const PansharpenOptions& options) {
  return components_of(moments_of(whole_piece(bands, pan, options)));
}

Array pansharpen(const Array& bands, const Array& pan, const PansharpenOptions& options) {
  const detail::Piece piece = whole_piece(bands, pan, options);
  const DType dtype = detail::result_type_of(bands.dtype(), options.dtype);
  const double fill = detail::fill_for(dtype, options.nodata);
  const Components components = components_of(moments_of(piece));
  detail::warn_if_unfit(components, dtype);
  const bool is_last = detail::has_bands_last(bands, options.band_axis),
             marks = options.nodata || components.pixels < pan.size();
  Shape shape = pan.shape();
  shape.insert(is_last ? shape.end() : shape.begin(), piece.bands.shape()[0]);
  const Array result = empty(shape, detail::stored_type(dtype), pan.device());
  inject(is_last ? result.transpose({2, 0, 1}) : result, piece, components, marks ? std::optional(fill) : std::nullopt);
  return detail::converted(result, dtype);
}

}  // namespace kernsmith::imaging
