#include "io/image/tiff_handle.hpp"

#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstdio>

#include "base/text.hpp"
#include "io/refusal.hpp"

namespace kernsmith::io {
namespace {

enum GeoTag : ttag_t {
  PixelScale = 33550,
  TiePoints = 33922,
  Transformation = 34264,
  Keys = 34735,
  KeyDoubles = 34736,
  KeyText = 34737,
  Nodata = 42113,
};

std::string tiff_message(const char* format, va_list arguments) {
  char text[300];
  std::vsnprintf(text, sizeof text, format, arguments);
  return printable(trim(text));
}

// libtiff only warns of these, and makes up the pixels.
bool tells_of_damage(std::string_view warning) {
  if (warning.starts_with("Incorrect count for \"Strip") || warning.starts_with("Incorrect count for \"Tile"))
    return true;
  return std::ranges::any_of(std::array{"Corrupt", "Premature", "Discarding", "length mismatch"},
                             [&](const char* words) { return warning.find(words) != warning.npos; });
}

// How a tag's count is passed depends on who has registered it: nobody, this file, or GDAL in the same process.
template <class T>
std::vector<T> read_geo_tag(TIFF* tiff, ttag_t tag, TIFFDataType type) {
  const TIFFField* field = TIFFFindField(tiff, tag, TIFF_ANY);
  if (field == nullptr || TIFFFieldDataType(field) != type) return {};
  const T* values = nullptr;
  std::uint32_t count = 0;
  std::uint16_t short_count = 0;
  if (TIFFFieldPassCount(field) == 0) {
    if (type == TIFF_ASCII && TIFFGetField(tiff, tag, &values) != 0)
      count = std::strlen(reinterpret_cast<const char*>(values));
  } else if (TIFFFieldReadCount(field) == TIFF_VARIABLE2) {
    TIFFGetField(tiff, tag, &count, &values);
  } else {
    TIFFGetField(tiff, tag, &short_count, &values);
  }
  return values == nullptr ? std::vector<T>() : std::vector<T>(values, values + count + short_count);
}

std::string read_geo_text(TIFF* tiff, ttag_t tag) {
  const std::vector<char> text = read_geo_tag<char>(tiff, tag, TIFF_ASCII);
  return {text.begin(), std::ranges::find(text, '\0')};
}

template <class Values>
bool write_geo_tag(TIFF* tiff, ttag_t tag, TIFFDataType type, const Values& values) {
  if (values.empty()) return true;
  static char name[] = "GeoTIFF";
  const TIFFFieldInfo info{tag, TIFF_VARIABLE, TIFF_VARIABLE, type, FIELD_CUSTOM, 1, type != TIFF_ASCII, name};
  if (TIFFFindField(tiff, tag, TIFF_ANY) == nullptr && TIFFMergeFieldInfo(tiff, &info, 1) != 0) return false;
  if (TIFFFieldPassCount(TIFFFindField(tiff, tag, TIFF_ANY)) == 0) return TIFFSetField(tiff, tag, values.data()) != 0;
  return TIFFSetField(tiff, tag, static_cast<int>(values.size()), values.data()) != 0;
}

}  // namespace

TiffHandle::TiffHandle(const InputFile& input) : input_(&input), size_(input.size()) { open("rm"); }

TiffHandle::TiffHandle(int descriptor, bool is_big) : output_(descriptor) { open(is_big ? "w8" : "w"); }

tmsize_t TiffHandle::on_read(thandle_t handle, void* to, tmsize_t count) {
  auto& self = *static_cast<TiffHandle*>(handle);
  if (self.input_ == nullptr) return 0;
  try {
    self.input_->read(self.position_, to, count);
  } catch (const Refusal& refusal) {
    self.fault_ = refusal.what();
    return 0;
  }
  self.position_ += count;
  return count;
}

tmsize_t TiffHandle::on_write(thandle_t handle, void* from, tmsize_t count) {
  auto& self = *static_cast<TiffHandle*>(handle);
  if (lseek(self.output_, static_cast<off_t>(self.position_), SEEK_SET) < 0 ||
      !write_all(self.output_, {static_cast<char*>(from), static_cast<std::size_t>(count)})) {
    self.fault_ = errno == ESPIPE ? "a TIFF cannot be written to a pipe" : errno_text(errno);
    return -1;
  }
  self.position_ += count, self.size_ = std::max(self.size_, self.position_);
  return count;
}

void TiffHandle::open(const char* mode) {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                 TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  const auto on_error = [](TIFF*, void* self, const char*, const char* format, va_list arguments) {
    static_cast<TiffHandle*>(self)->error_ = tiff_message(format, arguments);
    return 1;
  };
  const auto on_warning = [](TIFF*, void* self, const char*, const char* format, va_list arguments) {
    std::string warning = tiff_message(format, arguments);
    if (tells_of_damage(warning)) static_cast<TiffHandle*>(self)->damage_ = std::move(warning);
    return 1;
  };
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);
  const auto seek = [](thandle_t handle, toff_t offset, int from) -> toff_t {
    auto& self = *static_cast<TiffHandle*>(handle);
    return self.position_ = offset + (from == SEEK_CUR ? self.position_ : from == SEEK_END ? self.size_ : 0);
  };
  const auto size = [](thandle_t handle) -> toff_t { return static_cast<TiffHandle*>(handle)->size_; };
  tiff_.reset(TIFFClientOpenExt(
      "TIFF", mode, this, on_read, on_write, seek, [](thandle_t) { return 0; }, size, nullptr, nullptr, options.get()));
  check(tiff_ != nullptr);
}

void TiffHandle::check(bool succeeded) {
  const std::string fault = std::exchange(fault_, {}), damage = std::exchange(damage_, {});
  const std::string error = std::exchange(error_, {});
  if (!fault.empty()) throw Refusal(fault);
  if (succeeded && damage.empty()) return;
  fail<Refusal>("{}: {}", input_ != nullptr ? "the TIFF is damaged" : "libtiff failed",
                !damage.empty()  ? damage
                : !error.empty() ? error
                                 : "its data makes no sense");
}

TiffTags TiffHandle::tags() const {
  const auto doubles = [&](ttag_t tag) { return read_geo_tag<double>(get(), tag, TIFF_DOUBLE); };
  TiffTags tags{doubles(PixelScale),
                doubles(TiePoints),
                doubles(Transformation),
                doubles(KeyDoubles),
                read_geo_tag<std::uint16_t>(get(), Keys, TIFF_SHORT),
                read_geo_text(get(), KeyText)};
  const std::string text = read_geo_text(get(), Nodata);
  const std::string_view digits = trim(text);
  if (double nodata = 0; std::from_chars(digits.data(), digits.data() + digits.size(), nodata).ec == std::errc())
    tags.nodata = nodata;
  const auto colors = field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  tags.is_rgb = colors == PHOTOMETRIC_RGB || colors == PHOTOMETRIC_YCBCR;
  std::uint16_t count = 0;
  const std::uint16_t* extras = nullptr;
  if (TIFFGetField(get(), TIFFTAG_EXTRASAMPLES, &count, &extras) != 0 && count > 0)
    tags.claims_alpha = extras[count - 1] != EXTRASAMPLE_UNSPECIFIED;
  return tags;
}

void TiffHandle::set_tags(const TiffTags& tags) {
  check(write_geo_tag(get(), PixelScale, TIFF_DOUBLE, tags.pixel_scale) &&
        write_geo_tag(get(), TiePoints, TIFF_DOUBLE, tags.tie_points) &&
        write_geo_tag(get(), Transformation, TIFF_DOUBLE, tags.transformation) &&
        write_geo_tag(get(), KeyDoubles, TIFF_DOUBLE, tags.key_doubles) &&
        write_geo_tag(get(), Keys, TIFF_SHORT, tags.keys) && write_geo_tag(get(), KeyText, TIFF_ASCII, tags.key_text) &&
        write_geo_tag(get(), Nodata, TIFF_ASCII, tags.nodata ? fmt::format("{}", *tags.nodata) : ""));
}

}  // namespace kernsmith::io
