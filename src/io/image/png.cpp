#include "io/image/png.hpp"

#include <png.h>

#include <bit>
#include <csetjmp>
#include <cstdio>
#include <exception>

#include "base/files.hpp"
#include "io/elements.hpp"
#include "io/image/samples.hpp"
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

// libpng's own expansion would make RGB of grays, and black of an index that is out of range.
Palette png_palette(const Codec& codec) {
  png_colorp colors = nullptr;
  png_bytep alphas = nullptr;
  int color_count = 0;
  int alpha_count = 0;
  png_get_PLTE(codec.png, codec.info, &colors, &color_count);
  png_get_tRNS(codec.png, codec.info, &alphas, &alpha_count, nullptr);
  Palette palette(color_count);
  for (int i = 0; i < color_count; ++i)
    palette[i] = {colors[i].red, colors[i].green, colors[i].blue, i < alpha_count ? alphas[i] : png_byte{255}};
  return palette;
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
  if (png_get_rowbytes(codec.png, codec.info) > bytes.size() * max_deflate_ratio / height)
    refuse_claimed_size("PNG", bytes.size(), width, height);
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
  if (png_get_color_type(codec.png, codec.info) == PNG_COLOR_TYPE_PALETTE)
    return apply_palette(image, png_palette(codec), "PNG");
  return image;
}

void check_png_writable(DType dtype, const Shape& shape) {
  check_image_writable(dtype, shape, "PNG", {1, 2, 3, 4}, PNG_UINT_31_MAX);
}

void write_png(const std::string& path, const HostArray& array) {
  if (array.dtype == DType::UInt8 || array.dtype == DType::UInt16) {
    write_samples(path, array);
  } else {
    write_samples(path, round_to_samples(path, array, "PNG", 65535));
  }
}

}  // namespace kernsmith::io
