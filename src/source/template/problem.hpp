#pragma once

#include <stdexcept>
#include <string_view>

#include "base/errors.hpp"

namespace kernsmith::source::templates {

/// An error raised where the file and line are not known. Whoever knows them turns it into a TemplateError.
class Problem : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn]] inline void fail_at(std::string_view file, int line, std::string_view message) {
  fail<TemplateError>("{}:{}: {}", file, line, message);
}

[[noreturn]] inline void fail_unsupported(std::string_view what) {
  fail<Problem>("{} is outside the supported subset of Jinja", what);
}

}  // namespace kernsmith::source::templates
