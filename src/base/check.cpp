#include <fmt/core.h>

#include <kernsmith/check.hpp>

#include "base/text.hpp"

namespace kernsmith {
namespace {

std::string describe(const std::string& kernel, const std::vector<Finding>& findings) {
  std::string text = fmt::format("the check of '{}' has {}:", kernel, format_count(findings.size(), "finding"));
  for (const Finding& finding : findings) {
    text += fmt::format("\n{}:{}: {}: {}", finding.file, finding.line, name_of(finding.kind), finding.message);
    if (finding.count > 1) text += fmt::format(" ({} times in all)", finding.count);
  }
  return text;
}

}  // namespace

std::string_view name_of(Finding::Kind kind) {
  constexpr std::array<std::string_view, 5> names{"out of bounds", "barrier", "race", "fault", "misaligned"};
  return names.at(static_cast<std::size_t>(kind));
}

CheckError::CheckError(const std::string& kernel, std::vector<Finding> findings)
    : Error(ErrorCode::Check, describe(kernel, findings)),
      findings_(std::make_shared<std::vector<Finding>>(std::move(findings))) {}

}  // namespace kernsmith
