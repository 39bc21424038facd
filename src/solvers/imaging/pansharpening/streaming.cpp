#include <filesystem>
#include <future>

#include "io/elements.hpp"
#include "io/formats.hpp"
#include "io/load.hpp"
#include "io/refusal.hpp"
#include "solvers/common/reals.hpp"
#include "solvers/imaging/pansharpening/scene.hpp"
#include "solvers/imaging/pixels.hpp"

namespace kernsmith::imaging {
namespace {

// Calls `work(piece)` from top to bottom, while the next piece is read.
template <class Work>
void in_scene_pieces(detail::Scene& scene, DType result, const SceneOptions& options, int pass, const Work& work) {
  const std::int64_t height = scene.pan.plane[0];
  const auto pixel_bytes = std::int64_t(size_of(scene.pan.dtype) + scene.band_count * size_of(result));
  const auto most = static_cast<std::int64_t>(std::min<std::size_t>(options.piece_bytes, 1LL << 40));
  const std::int64_t rows = std::max<std::int64_t>(most / (pixel_bytes * scene.pan.plane[1]), 1);
  const auto read = [&](std::int64_t first) {
    return std::async(std::launch::async, [&, first] { return scene.piece(first, std::min(first + rows, height)); });
  };
  auto next = read(0);
  for (std::int64_t end = rows; next.valid(); end += rows) {
    const detail::Piece piece = next.get();
    if (end < height) next = read(end);
    work(piece);
    if (options.progress) options.progress(pass * height + std::min(end, height), 2 * height);
  }
}

// Takes a result's rows in order. A TIFF is written behind the caller's back, and other formats at the end.
class SceneOutput {
 public:
  SceneOutput(std::string path, DType dtype, const Shape& shape, const io::TiffTags& tags, bool compress)
      : path_(std::move(path)), whole_{dtype, shape, {}} {
    io::naming_the_file("write", path_, [&] {
      io::names_tiff(path_) ? void(tiff_ = io::TiffWriter::create(path_, dtype, shape, tags, compress))
                            : void(io::reserve(whole_));
    });
  }

  void add(const Array& rows) {
    if (writing_.valid()) writing_.get();
    std::vector<std::byte>& bytes = whole_.data;
    const std::size_t at = tiff_ ? 0 : bytes.size(), count = rows.view().nbytes();
    bytes.resize(at + count);
    rows.device().queue().download(&bytes[at], count, rows);
    if (!tiff_) return;
    writing_ =
        std::async(std::launch::async, [&] { io::naming_the_file("write", path_, [&] { tiff_->write_rows(bytes); }); });
  }

  void commit() {
    if (!tiff_) return io::write_array(path_, whole_);
    writing_.get();
    io::naming_the_file("write", path_, [&] { tiff_->commit(); });
  }

 private:
  std::string path_;
  io::HostArray whole_;
  std::unique_ptr<io::TiffWriter> tiff_;
  std::future<void> writing_;
};

}  // namespace

Components pansharpen_files(const std::vector<std::string>& bands, const std::string& pan, const std::string& result,
                            const SceneOptions& options) {
  const Device device = solvers::device_for(options.device);
  const std::string identity = file_identity(result);
  const auto is_result = [&](const std::string& path) { return !identity.empty() && file_identity(path) == identity; };
  if (is_result(pan) || std::ranges::any_of(bands, is_result))
    fail<ArgumentError>("the result would replace '{}', which is an input", result);
  if (options.compress && !io::names_tiff(result))
    fail<ArgumentError>("only a TIFF can be compressed, not '{}'", result);
  detail::Scene scene(bands, pan, options.sharpening, device);
  const DType dtype = detail::result_type_of(scene.bands[0].dtype, options.sharpening.dtype);
  const Shape shape{scene.pan.plane[0], scene.pan.plane[1], scene.band_count};
  io::check_writable(result, dtype, shape);
  // A folder that is missing or read-only should not cost a pass over the scene.
  if (std::error_code error; !std::filesystem::exists(result, error)) const OutputFile trial(result);
  const bool keeps_nodata = options.sharpening.nodata || detail::can_hold(dtype, scene.nodata);
  const double fill = detail::fill_for(dtype, keeps_nodata ? scene.nodata : std::nullopt);

  detail::Moments moments;
  in_scene_pieces(scene, dtype, options, 0, [&](const detail::Piece& piece) { moments.add(moments_of(piece)); });
  const Components components = components_of(moments);
  detail::warn_if_unfit(components, dtype);

  io::TiffTags tags = scene.pan.tags;
  tags.is_rgb = bands.size() == 1 && scene.bands[0].tags.is_rgb && scene.band_count >= 3;
  tags.nodata = scene.nodata || components.pixels < shape[0] * shape[1] ? std::optional(fill) : std::nullopt;
  SceneOutput output(result, dtype, shape, tags, options.compress);
  in_scene_pieces(scene, dtype, options, 1, [&](const detail::Piece& piece) {
    const Array rows = empty({piece.pan.shape()[0], shape[1], shape[2]}, detail::stored_type(dtype), device);
    inject(rows.transpose({2, 0, 1}), piece, components, tags.nodata);
    output.add(detail::converted(rows, dtype));
  });
  output.commit();
  return components;
}

}  // namespace kernsmith::imaging
