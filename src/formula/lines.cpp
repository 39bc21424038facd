#include "formula/lines.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::formula {

std::string plain_signs(std::string_view text) {
  return replace_all(replace_all(std::string(text), "\u00a0", " "), "\u2212", "-");
}

std::vector<Line> logical_lines(std::string_view written) {
  const std::string plain = plain_signs(written);
  const std::string_view text = plain;
  std::vector<Line> lines;
  std::ptrdiff_t depth = 0;
  bool goes_on = false;
  for (std::size_t at = 0, number = 1; at < text.size(); ++number) {
    const std::string_view whole = text.substr(at, text.find('\n', at) - at);
    at += whole.size() + 1;
    const std::string_view line = trim(whole.substr(0, whole.find('#')));
    if (line.empty()) continue;
    if (!goes_on) lines.push_back({number, ""}), depth = 0;
    lines.back().text.append(goes_on ? " " : "").append(line.substr(0, line.size() - line.ends_with('\\')));
    depth += std::ranges::count(line, '(') - std::ranges::count(line, ')');
    goes_on = depth > 0 || std::string_view("+-*/^\\").find(line.back()) != std::string_view::npos;
  }
  return lines;
}

void in_place(const std::string& place, const std::function<void()>& work) {
  try {
    work();
  } catch (const ArgumentError& error) {
    fail<ArgumentError>("{}: {}", place, error.what());
  } catch (const UnsupportedError& error) {
    fail<UnsupportedError>("{}: {}", place, error.what());
  }
}

}  // namespace kernsmith::formula
