#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace kernsmith {
namespace {

void append_utf8(std::string& text, std::uint32_t point) {
  const int trailing = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
  constexpr unsigned leads[] = {0, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(leads[trailing] | point >> (6 * trailing));
  for (int i = trailing - 1; i >= 0; --i) text += static_cast<char>(0x80 | (point >> (6 * i) & 0x3f));
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](std::size_t at) -> std::uint32_t {
    return static_cast<unsigned char>(bytes[at + !big_endian]) << 8 |
           static_cast<unsigned char>(bytes[at + big_endian]);
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    std::uint32_t point = unit(at);
    if (point >> 10 == 0x36 && at + 3 < bytes.size() && unit(at + 2) >> 10 == 0x37) {
      at += 2;
      point = 0x10000 + ((point & 0x3ff) << 10 | (unit(at) & 0x3ff));
    }
    append_utf8(text, point);
  }
  return text;
}

}  // namespace

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blank = " \t\r\n\f\v";
  const std::size_t first = text.find_first_not_of(blank);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blank) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    if (end > 0) pieces.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = text.find(from); at != std::string::npos && !from.empty(); at = text.find(from, done)) {
    result.append(text, done, at - done).append(to);
    done = at + from.size();
  }
  if (done == 0) return text;
  return result.append(text, done);
}

bool is_utf16(std::string_view head) {
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff")) return true;
  if (head.size() < 4) return false;
  const std::size_t high = head[0] == 0 ? 0 : 1;
  for (std::size_t i = 0; i < std::min<std::size_t>(head.size(), 16); ++i) {
    const auto byte = static_cast<unsigned char>(head[i]);
    if (i % 2 == high ? byte != 0 : byte < ' ' && (byte < '\t' || byte > '\r')) return false;
  }
  return true;
}

std::string normalize_text(std::string bytes) {
  if (is_utf16(bytes)) bytes = from_utf16(bytes, bytes[0] == 0 || bytes.starts_with("\xfe\xff"));
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
  bytes = replace_all(std::move(bytes), "\r\n", "\n");
  std::replace(bytes.begin(), bytes.end(), '\r', '\n');
  return bytes;
}

std::string printable(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(text[at]);
    const std::size_t length = lead < 0x80 ? 1 : std::countl_one(lead);
    char32_t code = lead < 0x80 ? lead : lead & (0xff >> length);
    std::size_t taken = 1;
    for (; taken < length && at + taken < text.size() && (text[at + taken] & 0xc0) == 0x80; ++taken)
      code = code << 6 | (text[at + taken] & 0x3f);
    const char32_t least = length == 1 ? 0x20 : length == 2 ? 0xa0 : length == 3 ? 0x800 : 0x10000;
    const bool is_good = taken == length && length <= 4 && (lead & 0xc0) != 0x80 && code >= least && code != 0x7f &&
                         code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) && (code | 1) != 0xffff;
    result += is_good ? text.substr(at, length) : "?";
    at += is_good ? length : 1;
  }
  return result;
}

std::string escape_markup(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) {
    const bool is_special = std::string_view("<>&\"'").find(c) != std::string_view::npos;
    result += is_special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return result;
}

std::string format_table(const std::vector<std::vector<std::string>>& lines, std::size_t text_columns) {
  std::vector<std::size_t> widths;
  for (const std::vector<std::string>& cells : lines) {
    widths.resize(std::max(widths.size(), cells.size()));
    for (std::size_t i = 0; i < cells.size(); ++i) widths[i] = std::max(widths[i], cells[i].size());
  }
  std::string text;
  for (const std::vector<std::string>& cells : lines) {
    for (std::size_t i = 0; i < cells.size(); ++i)
      text += fmt::format(fmt::runtime(i < text_columns ? "{:<{}}  " : "{:>{}}  "), cells[i], widths[i]);
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

std::string format_count(std::uint64_t count, std::string_view noun, std::string_view ending) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : ending);
}

std::string format_seconds(double seconds) {
  if (seconds >= 0.9995) return fmt::format(fmt::runtime(seconds < 999.5 ? "{:.3g} s" : "{:.0f} s"), seconds);
  return seconds >= 0.9995e-3 ? fmt::format("{:.3g} ms", 1e3 * seconds) : fmt::format("{:.3g} us", 1e6 * seconds);
}

std::string format_bytes(std::uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  const int power = (std::bit_width(bytes) - 1) / 10;
  return fmt::format("{:.4g} {}iB", static_cast<double>(bytes) / static_cast<double>(1ULL << 10 * power),
                     " KMGTPE"[power]);
}

std::string format_shape(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

}  // namespace kernsmith
