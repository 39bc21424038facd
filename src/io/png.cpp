#include "io/png.hpp"

#include <png.h>

#include <algorithm>
#include <bit>
#include <csetjmp>
#include <cstdio>
#include <exception>
#include <span>

#include "base/files.hpp"
#include "base/text.hpp"
#include "io/elements.hpp"
#include "io/input_file.hpp"
#include "io/refusal.hpp"

namespace kernsmith::io {
namespace {

constexpr bool little_endian = std::endian::native == std::endian::little;

/// Owns libpng's state, and turns its long jumps into exceptions.
class Codec {
 public:
  explicit Codec(std::string_view input) : input_(input) {
    start(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, on_warning));
    png_set_read_fn(png, this, on_read);
  }
  explicit Codec(OutputFile& output) : output_(&output) {
    start(png_create_write_struct(PNG_LIBPNG_VER_STRING, this, on_error, on_warning));
    png_set_write_fn(png, this, on_write, [](png_structp) {});
  }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  ~Codec() { destroy(); }

  /// An error jumps out of `calls`, so it must own nothing that has a destructor.
  template <class Calls>
  void run(Calls calls) {
    if (setjmp(png_jmpbuf(png)) != 0) {
      if (write_error_) std::rethrow_exception(write_error_);
      fail<Refusal>("{}: {}", output_ != nullptr ? "libpng failed" : "the PNG is damaged", message_);
    }
    calls();
  }

  png_structp png = nullptr;
  png_infop info = nullptr;

 private:
  void start(png_structp created) {
    png = created;
    info = png_create_info_struct(png);
    if (info == nullptr) {
      destroy();
      throw std::bad_alloc();
    }
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  }

  void destroy() {
    if (output_ != nullptr) {
      png_destroy_write_struct(&png, &info);
    } else {
      png_destroy_read_struct(&png, &info, nullptr);
    }
  }

  static Codec& owner(png_structp png) { return *static_cast<Codec*>(png_get_error_ptr(png)); }

  static void on_warning(png_structp, png_const_charp) {}

  static void on_error(png_structp png, png_const_charp message) {
    std::snprintf(owner(png).message_, sizeof(message_), "%s", message);
    png_longjmp(png, 1);
  }

  static void on_read(png_structp png, png_bytep destination, std::size_t count) {
    std::string_view& input = owner(png).input_;
    if (count > input.size()) png_error(png, "it is truncated");
    input.remove_prefix(input.copy(reinterpret_cast<char*>(destination), count));
  }

  static void on_write(png_structp png, png_bytep bytes, std::size_t count) {
    try {
      owner(png).output_->write({reinterpret_cast<char*>(bytes), count});
      return;
    } catch (...) {
      owner(png).write_error_ = std::current_exception();
    }
    png_longjmp(png, 1);
  }

  std::string_view input_;
  OutputFile* output_ = nullptr;
  std::exception_ptr write_error_;
  char message_[200] = {};
};

Shape image_shape(std::int64_t height, std::int64_t width, int channels) {
  return channels == 1 ? Shape{height, width} : Shape{height, width, channels};
}

// libpng's own expansion would make RGB of grays, and black of an index that is out of range.
HostArray apply_palette(const HostArray& indices, const Codec& codec) {
  png_colorp colors = nullptr;
  png_bytep alphas = nullptr;
  int color_count = 0;
  int alpha_count = 0;
  png_get_PLTE(codec.png, codec.info, &colors, &color_count);
  png_get_tRNS(codec.png, codec.info, &alphas, &alpha_count, nullptr);
  const bool gray = std::ranges::all_of(std::span(colors, color_count), [](png_color color) {
    return color.red == color.green && color.red == color.blue;
  });
  const bool opaque = std::ranges::all_of(std::span(alphas, alpha_count), [](png_byte alpha) { return alpha == 255; });
  const int channels = !opaque ? 4 : gray ? 1 : 3;
  HostArray image = allocate(DType::UInt8, image_shape(indices.shape[0], indices.shape[1], channels));
  for (std::size_t pixel = 0; pixel < indices.data.size(); ++pixel) {
    const auto index = static_cast<int>(indices.data[pixel]);
    if (index >= color_count) fail<Refusal>("the PNG is damaged: it uses entry {} of {} colors", index, color_count);
    const png_byte samples[] = {colors[index].red, colors[index].green, colors[index].blue,
                                index < alpha_count ? alphas[index] : png_byte{255}};
    std::memcpy(&image.data[pixel * channels], samples, channels);
  }
  return image;
}

HostArray round_to_samples(const std::string& path, const HostArray& array) {
  HostArray samples = allocate(DType::UInt16, array.shape);
  double highest = 0;
  bool fractions = false;
  with_element_type(array.dtype, [&]<class T>(T) {
    for (std::size_t i = 0, count = element_count(array); i < count; ++i) {
      const double value = narrow<double>(get_element<T>(array, i)).value_or(NAN);
      const auto sample = narrow<std::uint16_t>(std::nearbyint(value));
      if (!sample) {
        fail<Refusal>("{}, and a PNG holds 0 to 65535; save as .npy to keep the values", describe_element(array, i));
      }
      set_element(samples, i, *sample);
      highest = std::max(highest, value);
      fractions |= value != *sample;
    }
  });
  if (fractions && highest <= 1) {
    warn(
        fmt::format("'{}': no value is above 1, so every pixel rounds to 0 or 1; scale by 255, or save as .npy", path));
  }
  if (std::nearbyint(highest) > 255) return samples;
  HostArray bytes = allocate(DType::UInt8, array.shape);
  for (std::size_t i = 0; i < bytes.data.size(); ++i) {
    bytes.data[i] = static_cast<std::byte>(get_element<std::uint16_t>(samples, i));
  }
  return bytes;
}

void write_samples(const std::string& path, const HostArray& image) {
  constexpr int color_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                 PNG_COLOR_TYPE_RGB_ALPHA};
  const int color_type = color_types[image.shape.size() == 3 ? image.shape[2] - 1 : 0];
  const std::size_t row_bytes = image.data.size() / image.shape[0];
  OutputFile file(path);
  Codec codec(file);
  codec.run([&] {
    png_set_IHDR(codec.png, codec.info, image.shape[1], image.shape[0], 8 * size_of(image.dtype), color_type,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(codec.png, codec.info);
    if (little_endian) png_set_swap(codec.png);
    for (std::size_t at = 0; at < image.data.size(); at += row_bytes) {
      png_write_row(codec.png, reinterpret_cast<png_const_bytep>(&image.data[at]));
    }
    png_write_end(codec.png, nullptr);
  });
  file.commit();
}

}  // namespace

HostArray read_png(std::string_view bytes) {
  Codec codec(bytes);
  codec.run([&] {
    // Skips gamma, profiles and text, so that neither they nor faults in them touch the samples.
    png_set_keep_unknown_chunks(codec.png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_set_crc_action(codec.png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_read_info(codec.png, codec.info);
  });
  const std::int64_t height = png_get_image_height(codec.png, codec.info);
  const std::int64_t width = png_get_image_width(codec.png, codec.info);
  if (png_get_rowbytes(codec.png, codec.info) > bytes.size() * max_deflate_ratio / height) {
    fail<Refusal>("the PNG is truncated or damaged: {} cannot hold {} by {} pixels", format_bytes(bytes.size()), width,
                  height);
  }
  HostArray image = allocate(png_get_bit_depth(codec.png, codec.info) == 16 ? DType::UInt16 : DType::UInt8,
                             image_shape(height, width, png_get_channels(codec.png, codec.info)));
  const std::size_t row_bytes = image.data.size() / height;
  codec.run([&] {
    png_set_packing(codec.png);
    if (little_endian) png_set_swap(codec.png);
    const int passes = png_set_interlace_handling(codec.png);
    png_read_update_info(codec.png, codec.info);
    for (int pass = 0; pass < passes; ++pass) {
      for (std::size_t at = 0; at < image.data.size(); at += row_bytes) {
        png_read_row(codec.png, reinterpret_cast<png_bytep>(&image.data[at]), nullptr);
      }
    }
    png_read_end(codec.png, nullptr);
  });
  if (png_get_color_type(codec.png, codec.info) == PNG_COLOR_TYPE_PALETTE) return apply_palette(image, codec);
  return image;
}

void check_png_writable(DType dtype, const Shape& shape) {
  if (is_complex(dtype)) fail<Refusal>("a PNG cannot hold {}; save as .npy", name_of(dtype));
  const bool fits = std::ranges::all_of(shape, [](auto extent) { return extent > 0 && extent <= PNG_UINT_31_MAX; });
  if (!fits || !(shape.size() == 2 || (shape.size() == 3 && shape[2] <= 4))) {
    fail<Refusal>("the shape is {}; a PNG takes (height, width) or (height, width, 1 to 4 channels), and .npy any",
                  format_shape(shape));
  }
}

void write_png(const std::string& path, const HostArray& array) {
  if (array.dtype == DType::UInt8 || array.dtype == DType::UInt16) {
    write_samples(path, array);
  } else {
    write_samples(path, round_to_samples(path, array));
  }
}

}  // namespace kernsmith::io
