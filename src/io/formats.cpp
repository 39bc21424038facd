#include "io/formats.hpp"

#include <unistd.h>

#include <filesystem>

#include "base/text.hpp"
#include "io/elements.hpp"
#include "io/image/bmp.hpp"
#include "io/image/jpeg.hpp"
#include "io/image/png.hpp"
#include "io/image/tiff.hpp"
#include "io/input_file.hpp"
#include "io/npy.hpp"
#include "io/npz.hpp"
#include "io/refusal.hpp"
#include "io/signatures.hpp"
#include "io/table/columns.hpp"
#include "io/table/table.hpp"

namespace kernsmith::io {
namespace {

std::string lowercase(std::string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
  return text;
}

struct Location {
  std::string file;
  std::string member;

  explicit Location(const std::string& path) : file(path) {
    const std::size_t suffix = lowercase(path).rfind(".npz:");
    if (suffix == std::string::npos || access(path.c_str(), F_OK) == 0) return;
    file = path.substr(0, suffix + 4);
    member = path.substr(suffix + 5);
  }

  bool has_suffix(std::string_view suffix) const { return lowercase(file).ends_with(suffix); }
};

Format format_for_writing(const Location& location, DType dtype, const Shape& shape) {
  if (location.has_suffix(".npy")) return Format::Npy;
  if (location.has_suffix(".npz")) {
    require_npz_support();
    return Format::Npz;
  }
  if (location.has_suffix(".png")) return check_png_writable(dtype, shape), Format::Png;
  if (location.has_suffix(".bmp")) return check_bmp_writable(dtype, shape), Format::Bmp;
  if (location.has_suffix(".jpg") || location.has_suffix(".jpeg"))
    return check_jpeg_writable(dtype, shape), Format::Jpeg;
  if (names_tiff(location.file)) return check_tiff_writable(dtype, shape), Format::Tiff;
  for (const std::string_view suffix : {".csv", ".tsv", ".txt", ".dat"}) {
    if (!location.has_suffix(suffix)) continue;
    check_table_writable(shape);
    return Format::Table;
  }
  throw Refusal(
      "the suffix names no format that can be written; expected .npy, .npz, .png, .tif, .bmp, .jpg, .csv, "
      ".tsv, .txt or .dat");
}

void check_size(const HostArray& array) {
  if (byte_count(array.shape, size_of(array.dtype)) == array.data.size()) return;
  fail<Refusal>("{} bytes are not shape {} of {}", array.data.size(), format_shape(array.shape), name_of(array.dtype));
}

HostArray convert_image(HostArray image, std::optional<DType> wanted) {
  if (!wanted || *wanted == image.dtype) return image;
  try {
    return convert(image, *wanted);
  } catch (const ArgumentError& error) {
    throw Refusal(error.what());
  }
}

}  // namespace

namespace {

Format identify_whole(const InputFile& file, const Location& location) {
  const Format format = identify(file.head(signature_bytes));
  if (format != Format::Npz && !location.member.empty())
    fail<Refusal>("it is not an archive, so it has no array '{}'", location.member);
  return format;
}

HostArray read_binary(const InputFile& file, Format format, const Location& location, std::optional<DType> dtype) {
  if (format == Format::Npz) return read_npz(file, location.member, dtype);
  if (format == Format::Png) return convert_image(read_png(file.head(file.size())), dtype);
  if (format == Format::Bmp) return convert_image(read_bmp(file.head(file.size())), dtype);
  if (format == Format::Jpeg) return convert_image(read_jpeg(file.head(file.size())), dtype);
  if (format == Format::Tiff) return convert_image(read_tiff(file), dtype);
  return read_npy(reading_from(file, 0), file.size(), dtype);
}

}  // namespace

HostArray read_array(const std::string& path, const LoadOptions& options, TableHeading* heading) {
  const Location location(path);
  return naming_the_file("read", location.file, [&] {
    const InputFile file(location.file);
    const Format format = identify_whole(file, location);
    if (format != Format::Table) return read_binary(file, format, location, options.dtype);
    return read_table(file.head(file.size()), path, location.has_suffix(".csv"), options, heading);
  });
}

std::vector<Column> read_columns(const std::string& path, const std::vector<std::string>& picks,
                                 const LoadOptions& options) {
  const Location location(path);
  return naming_the_file("read", location.file, [&] {
    const InputFile file(location.file);
    const Format format = identify_whole(file, location);
    if (format != Format::Table) return pick_columns(read_binary(file, format, location, options.dtype), {}, picks);
    return read_table_columns(file.head(file.size()), path, location.has_suffix(".csv"), options, picks);
  });
}

std::optional<PickledMember> read_pickled(const std::string& path, const std::string& name) {
  const Location location(path);
  // A pipe can be read only once.
  if (std::error_code error; !std::filesystem::is_regular_file(location.file, error)) return std::nullopt;
  return naming_the_file("read", location.file, [&]() -> std::optional<PickledMember> {
    const InputFile file(location.file);
    if (identify(file.head(signature_bytes)) != Format::Npz) return std::nullopt;
    std::optional<std::vector<char>> bytes = read_npz_pickle(file, name);
    if (!bytes) return std::nullopt;
    return PickledMember{Pickle(std::move(*bytes)), location.member};
  });
}

void write_array(const std::string& path, const HostArray& array) {
  const Location location(path);
  naming_the_file("write", location.file, [&] {
    check_size(array);
    switch (format_for_writing(location, array.dtype, array.shape)) {
      case Format::Npy: return write_npy(path, array);
      case Format::Npz:
        return write_npz(location.file, {{location.member.empty() ? "arr_0" : location.member, &array}});
      case Format::Png: return write_png(path, array);
      case Format::Bmp: return write_bmp(path, array);
      case Format::Jpeg: return write_jpeg(path, array);
      case Format::Tiff: return write_tiff(path, array);
      case Format::Table:
        return write_table(path, array, location.has_suffix(".csv") ? ',' : location.has_suffix(".tsv") ? '\t' : ' ');
    }
  });
}

void write_archive(const std::string& path, const std::vector<std::pair<std::string, HostArray>>& arrays) {
  naming_the_file("write", path, [&] {
    std::vector<NamedArray> members;
    members.reserve(arrays.size());
    for (const auto& [name, array] : arrays) {
      check_size(array);
      members.push_back({name, &array});
    }
    write_npz(path, members);
  });
}

bool names_tiff(const std::string& path) {
  return lowercase(path).ends_with(".tif") || lowercase(path).ends_with(".tiff");
}

void check_writable(const std::string& path, DType dtype, const Shape& shape) {
  const Location location(path);
  naming_the_file("write", location.file, [&] { format_for_writing(location, dtype, shape); });
}

}  // namespace kernsmith::io
