#include "io/elements.hpp"
#include "io/image/tiff_handle.hpp"

namespace kernsmith::io {
namespace {

class StripWriter final : public TiffWriter {
 public:
  StripWriter(const std::string& path, DType dtype, const Shape& shape, const TiffTags& tags, bool compress)
      : channels_(shape.size() == 3 ? static_cast<int>(shape[2]) : 1),
        pitch_(shape[1] * channels_ * size_of(dtype)),
        file_(path),
        handle_(file_.descriptor(), double(pitch_) * double(shape[0]) > 4e9) {
    const auto set = [&](ttag_t tag, auto... values) {
      handle_.check(TIFFSetField(handle_.get(), tag, values...) != 0);
    };
    set(TIFFTAG_IMAGELENGTH, std::uint32_t(shape[0])), set(TIFFTAG_IMAGEWIDTH, std::uint32_t(shape[1]));
    set(TIFFTAG_SAMPLESPERPIXEL, channels_), set(TIFFTAG_BITSPERSAMPLE, int(8 * size_of(dtype)));
    set(TIFFTAG_SAMPLEFORMAT, is_floating(dtype)         ? SAMPLEFORMAT_IEEEFP
                              : is_signed_integer(dtype) ? SAMPLEFORMAT_INT
                                                         : SAMPLEFORMAT_UINT);
    set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    set(TIFFTAG_PHOTOMETRIC, tags.is_rgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    const bool has_alpha = tags.is_rgb && channels_ == 4 && tags.keys.empty();
    const std::vector<std::uint16_t> extras(channels_ - (tags.is_rgb ? 3 : 1),
                                            has_alpha ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED);
    if (!extras.empty()) set(TIFFTAG_EXTRASAMPLES, int(extras.size()), extras.data());
    set(TIFFTAG_ROWSPERSTRIP, std::uint32_t(std::max<std::size_t>((1 << 18) / pitch_, 1)));
    set(TIFFTAG_COMPRESSION, compress ? COMPRESSION_ADOBE_DEFLATE : COMPRESSION_NONE);
    if (compress) set(TIFFTAG_ZIPQUALITY, 1);
    if (compress && is_integer(dtype) && size_of(dtype) <= 4) set(TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
    handle_.set_tags(tags);
  }

  void write_rows(std::vector<std::byte>& rows) override {
    for (std::size_t at = 0; at < rows.size(); at += pitch_)
      handle_.check(TIFFWriteScanline(handle_.get(), &rows[at], next_row_++, 0) == 1);
  }

  void commit() override {
    handle_.check(TIFFFlush(handle_.get()) != 0);
    file_.commit();
  }

 private:
  int channels_;
  std::size_t pitch_;
  OutputFile file_;
  TiffHandle handle_;
  std::uint32_t next_row_ = 0;
};

}  // namespace

std::unique_ptr<TiffWriter> TiffWriter::create(const std::string& path, DType dtype, const Shape& shape,
                                               const TiffTags& tags, bool compress) {
  check_tiff_writable(dtype, shape);
  return std::make_unique<StripWriter>(path, dtype, shape, tags, compress);
}

}  // namespace kernsmith::io
