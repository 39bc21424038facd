#include "io/image/jpeg.hpp"

#include "io/refusal.hpp"

#ifdef KERNSMITH_HAS_LIBJPEG

#include <algorithm>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
// This needs the declarations above.
#include <jpeglib.h>
// This numbers the messages by the version that jpeglib.h defines. Without it, they are those of libjpeg 6.
#include <jerror.h>

#include "base/files.hpp"
#include "io/elements.hpp"
#include "io/image/samples.hpp"

namespace kernsmith::io {
namespace {

constexpr int most_scans = 200;
// libjpeg itself has this error only for a script that its caller wrote.
constexpr int too_many_scans = JERR_BAD_SCAN_SCRIPT;

/// Owns libjpeg's state, and turns its long jumps into exceptions.
template <class State>
class JpegCodec {
 public:
  JpegCodec() {
    state.err = jpeg_std_error(&errors_);
    state.client_data = this;
    errors_.error_exit = stop;
    // libjpeg only warns of data that is missing or makes no sense, and paints it gray.
    errors_.emit_message = [](j_common_ptr common, int level) {
      const int code = common->err->msg_code;
      if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR && code != JWRN_NOT_SEQUENTIAL)
        stop(common);
    };
  }
  JpegCodec(const JpegCodec&) = delete;
  JpegCodec& operator=(const JpegCodec&) = delete;
  ~JpegCodec() {
    jpeg_destroy(reinterpret_cast<j_common_ptr>(&state));
    std::free(written);
  }

  /// An error jumps out of `calls`, so it must own nothing that has a destructor.
  template <class Calls>
  void run(Calls calls) {
    if (setjmp(jump_) != 0) {
      if (errors_.msg_code == JWRN_JPEG_EOF) throw Refusal("the JPEG is truncated");
      if (errors_.msg_code == too_many_scans) fail<Refusal>("the JPEG has more than {} scans", most_scans);
      fail<Refusal>("{}: {}", state.is_decompressor ? "the JPEG is damaged or of a rare kind" : "libjpeg failed",
                    message_);
    }
    calls();
  }

  State state{};
  unsigned char* written = nullptr;
  unsigned long written_size = 0;

 private:
  static void stop(j_common_ptr common) {
    auto& self = *static_cast<JpegCodec*>(common->client_data);
    common->err->format_message(common, self.message_);
    std::longjmp(self.jump_, 1);
  }

  jpeg_error_mgr errors_{};
  std::jmp_buf jump_{};
  char message_[JMSG_LENGTH_MAX] = {};
};

// Exif is a small TIFF, whose first directory has the tag.
int exif_orientation(std::string_view exif) {
  if (!exif.starts_with("Exif") || exif.size() < 14) return 1;
  exif.remove_prefix(6);
  const auto number = [&](std::size_t at, std::size_t size) {
    std::size_t value = 0;
    for (std::size_t i = 0; i < size && at + size <= exif.size(); ++i)
      value = value << 8 | static_cast<std::uint8_t>(exif[at + (exif[0] == 'M' ? i : size - 1 - i)]);
    return value;
  };
  const std::size_t directory = number(4, 4);
  for (std::size_t i = 0, count = number(directory, 2); i < count; ++i) {
    if (number(directory + 2 + 12 * i, 2) == 274) return static_cast<int>(number(directory + 10 + 12 * i, 2));
  }
  return 1;
}

}  // namespace

HostArray read_jpeg(std::string_view bytes) {
  JpegCodec<jpeg_decompress_struct> codec;
  jpeg_decompress_struct& state = codec.state;
  codec.run([&] {
    jpeg_create_decompress(&state);
    jpeg_mem_src(&state, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_save_markers(&state, JPEG_APP0 + 1, 0xffff);
    jpeg_read_header(&state, TRUE);
  });
  if (state.out_color_space != JCS_GRAYSCALE && state.out_color_space != JCS_RGB)
    fail<Refusal>("it is a JPEG of {} inks, such as CMYK; save it as RGB", state.num_components);
  const std::int64_t height = state.image_height, width = state.image_width, channels = state.num_components;
  // A block of 64 pixels takes a bit at least.
  if (width * height > std::ssize(bytes) * 512 + (1 << 22)) refuse_claimed_size("JPEG", bytes.size(), width, height);
  for (jpeg_saved_marker_ptr marker = state.marker_list; marker != nullptr; marker = marker->next)
    warn_of_orientation(exif_orientation({reinterpret_cast<char*>(marker->data), marker->data_length}));
  // Each scan of a progressive file passes over the whole image.
  jpeg_progress_mgr monitor{};
  monitor.progress_monitor = [](j_common_ptr common) {
    if (reinterpret_cast<j_decompress_ptr>(common)->input_scan_number > most_scans)
      ERREXIT1(common, too_many_scans, most_scans);
  };
  state.progress = &monitor;
  HostArray image{DType::UInt8, image_shape(height, width, channels), {}};
  image.data.reserve(height * width * channels);
  codec.run([&] {
    jpeg_start_decompress(&state);
    for (std::int64_t y = 0; y < height; ++y) {
      image.data.resize((y + 1) * width * channels);
      auto* row = reinterpret_cast<JSAMPROW>(&image.data[y * width * channels]);
      jpeg_read_scanlines(&state, &row, 1);
    }
  });
  // The bits of each coefficient that no scan has brought, or -1 for all. Only a progressive file has the table.
  const auto lacks_bits = [](const auto& of_channel) { return std::ranges::count(of_channel, 0) != DCTSIZE2; };
  if (state.coef_bits != nullptr && std::any_of(state.coef_bits, state.coef_bits + channels, lacks_bits))
    warn("a progressive JPEG lacks its last scans, and so some detail; it may have been cut short");
  codec.run([&] { jpeg_finish_decompress(&state); });
  return image;
}

void check_jpeg_writable(DType dtype, const Shape& shape) {
  check_image_writable(dtype, shape, "JPEG", {1, 3}, JPEG_MAX_DIMENSION);
}

void write_jpeg(const std::string& path, const HostArray& array) {
  HostArray image = round_to_samples(path, array, "JPEG", 255);
  JpegCodec<jpeg_compress_struct> codec;
  jpeg_compress_struct& state = codec.state;
  codec.run([&] {
    jpeg_create_compress(&state);
    jpeg_mem_dest(&state, &codec.written, &codec.written_size);
    state.image_height = image.shape[0], state.image_width = image.shape[1];
    state.input_components = image.shape.size() == 3 ? static_cast<int>(image.shape[2]) : 1;
    state.in_color_space = state.input_components == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&state);
    jpeg_set_quality(&state, 95, TRUE);
    state.comp_info[0].h_samp_factor = state.comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(&state, TRUE);
    for (std::size_t at = 0; at < image.data.size(); at += image.data.size() / state.image_height) {
      auto* row = reinterpret_cast<JSAMPROW>(&image.data[at]);
      jpeg_write_scanlines(&state, &row, 1);
    }
    jpeg_finish_compress(&state);
  });
  write_file(path, {reinterpret_cast<char*>(codec.written), codec.written_size});
}

}  // namespace kernsmith::io

#else

namespace kernsmith::io {

void check_jpeg_writable(DType, const Shape&) {
  throw Refusal("this build lacks libjpeg, which JPEG needs; use PNG, or rebuild with libjpeg-dev");
}

HostArray read_jpeg(std::string_view) { return check_jpeg_writable({}, {}), HostArray{}; }

void write_jpeg(const std::string&, const HostArray&) { check_jpeg_writable({}, {}); }

}  // namespace kernsmith::io

#endif
