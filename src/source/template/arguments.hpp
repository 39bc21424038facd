#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "source/template/object.hpp"

namespace kernsmith::source::templates {

/// The arguments of a call, as written.
struct Arguments {
  Objects positional;
  std::vector<std::pair<std::string, Object>> keywords;

  Object keywords_as_dict() const;
};

/// Arguments matched to parameters by Python's rules. Every member throws Problem on a mismatch.
class Parameters {
 public:
  Parameters(std::string_view function, std::vector<std::string_view> names, const Arguments& arguments);

  /// For built-in functions; `names` have spaces between them.
  Parameters(std::string_view function, std::string_view names, const Arguments& arguments);

  /// Null if the argument was left out.
  const Object* find(std::size_t index) const { return values_[index]; }

  /// Whether the argument is there and is not `none`.
  bool has(std::size_t index) const;

  const Object& required(std::size_t index) const;
  bool flag(std::size_t index) const;
  std::int64_t integer(std::size_t index, std::optional<std::int64_t> fallback = std::nullopt) const;
  const std::string& text(std::size_t index) const;

 private:
  std::string_view function_;
  std::vector<std::string_view> names_;
  std::vector<const Object*> values_;
};

}  // namespace kernsmith::source::templates
