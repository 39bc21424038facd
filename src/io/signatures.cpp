#include "io/signatures.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "io/npy_header.hpp"
#include "io/refusal.hpp"

namespace kernsmith::io {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view start;
  std::string_view name;
  std::string_view advice;
};

constexpr std::string_view as_image = "convert it to PNG or .npy";
constexpr std::string_view as_array = "save the array as .npy";
constexpr std::string_view as_table = "save the table as CSV in UTF-8";
constexpr std::string_view unpack = "unpack it first";

// Tried only on files that are not text, since a table's header may start with "BM".
constexpr Signature binary_signatures[] = {
    {"\0\0\0\x0cjP"sv, "a JPEG 2000 image", "convert it to TIFF, as gdal_translate does"},
    {"II*\0\x10\0\0\0CR"sv, "a camera's raw file", "develop it, and save it as TIFF"},
    {"GIF8", "a GIF image", as_image},
    {"P5", "a PGM image", as_image},
    {"P6", "a PPM image", as_image},
    {"RIFF", "a RIFF file (WebP, WAV or AVI)", "save it as PNG, frame by frame, or as .npy"},
    {"\x89HDF", "an HDF5 file", as_array},
    {"CDF", "a NetCDF file", as_array},
    {"MATLAB", "a MATLAB file", as_array},
    {"PAR1", "a Parquet file", as_array},
    {"SQLite", "an SQLite database", as_table},
    {"\x80\x04", "a Python pickle", as_array},
    {"\x80\x05", "a Python pickle", as_array},
    {"\xd0\xcf\x11\xe0", "an Excel workbook (xls) or other Office file", as_table},
    {"\x1f\x8b", "compressed with gzip", unpack},
    {"BZh", "compressed with bzip2", unpack},
    {"\xfd\x37zXZ", "compressed with xz", unpack},
    {"\x28\xb5\x2f\xfd", "compressed with zstd", unpack},
    {"7z\xbc\xaf", "a 7-Zip archive", unpack},
};

// These pass for text, and some would leave numbers below what looks like a title.
constexpr Signature text_signatures[] = {
    {"%PDF-", "a PDF document", as_table},
    {"<?xml", "an XML document", as_table},
    {"{\"", "a JSON document", as_array},
    {"SIMPLE  =", "a FITS file", as_array},
    {"%%MatrixMarket", "a Matrix Market file", as_array},
    {"\xff\xfe\0\0"sv, "UTF-32 text", as_table},
    {"\0\0\xfe\xff"sv, "UTF-32 text", as_table},
};

void refuse_if_matching(std::string_view head, const Signature& signature) {
  if (head.starts_with(signature.start)) fail<Refusal>("it is {}; {}", signature.name, signature.advice);
}

bool is_control(char c) {
  constexpr char dos_end_of_file = 0x1a;
  return static_cast<unsigned char>(c) < ' ' && (c < '\t' || c > '\r') && c != dos_end_of_file;
}

}  // namespace

Format identify(std::string_view head) {
  if (head.empty()) throw Refusal("the file is empty");
  if (head.starts_with(npy_magic)) return Format::Npy;
  if (head.starts_with("PK\3\4") || head.starts_with("PK\5\6")) return Format::Npz;
  if (head.starts_with("\x89PNG")) return Format::Png;
  for (const Signature& signature : text_signatures) refuse_if_matching(head, signature);
  if (is_utf16(head) || std::ranges::none_of(head, is_control)) return Format::Table;
  for (const Signature& signature : binary_signatures) refuse_if_matching(head, signature);
  if (head.starts_with("\xff\xd8\xff")) return Format::Jpeg;
  if (head.starts_with("BM")) return Format::Bmp;
  for (const std::string_view start : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
    if (head.starts_with(start)) return Format::Tiff;
  }
  if (head.find("ftyp") == 4) throw Refusal("it is a video (MP4, MOV) or a HEIF image; save its frames as PNG or TIFF");
  throw Refusal("it is binary data of an unknown kind; expected .npy, .npz, PNG, TIFF, BMP, JPEG or a text table");
}

}  // namespace kernsmith::io
