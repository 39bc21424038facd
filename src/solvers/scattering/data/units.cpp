#include <algorithm>

#include "base/text.hpp"
#include "io/refusal.hpp"
#include "solvers/scattering/data/readers.hpp"

namespace kernsmith::scattering {
namespace {

// The length in Ang, of a unit that is one over a length.
std::optional<double> inverse_length(std::string_view unit) {
  std::string word;
  for (const char c : unit) {
    if (std::string_view(" {}()[]^*").find(c) == std::string_view::npos)
      word += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  word = replace_all(word, "\u207b\u00b9", "-1");
  if (word.starts_with("1/") || word.starts_with('/')) {
    word.erase(0, word.find('/') + 1);
  } else if (word.ends_with("-1")) {
    word.resize(word.size() - 2);
  } else {
    return std::nullopt;
  }
  constexpr std::pair<std::string_view, double> lengths[] = {
      {"a", 1},     {"ang", 1}, {"angstrom", 1}, {"angstroms", 1}, {"\u00c5", 1}, {"\u212b", 1}, {"\xc5", 1},
      {"pm", 0.01}, {"nm", 10}, {"um", 1e4},     {"\u00b5m", 1e4}, {"mm", 1e7},   {"cm", 1e8},   {"m", 1e10}};
  const auto* found = std::ranges::find(lengths, word, &std::pair<std::string_view, double>::first);
  return found != std::end(lengths) ? std::optional(found->second) : std::nullopt;
}

}  // namespace

std::optional<double> q_factor(std::string_view unit) {
  const std::optional<double> length = inverse_length(unit);
  return length ? std::optional(1 / *length) : std::nullopt;
}

double q_factor(std::string_view what, std::string_view unit, const DataOptions& options) {
  if (const std::optional<double> factor = q_factor(unit)) return *factor;
  if (const std::optional<double> factor = q_factor(options.q_unit)) return *factor;
  fail<io::Refusal>("the unit of {} is '{:.40}'; expected one such as 1/A or 1/nm. The q unit option can name it", what,
                    printable(unit));
}

std::optional<double> intensity_factor(std::string_view unit) {
  const std::optional<double> length = inverse_length(unit);
  return length ? std::optional(1e8 / *length) : std::nullopt;
}

}  // namespace kernsmith::scattering
