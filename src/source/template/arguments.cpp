#include "source/template/arguments.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "source/template/problem.hpp"

namespace kernsmith::source::templates {

Object Arguments::keywords_as_dict() const {
  Objects keys;
  Objects values;
  for (const auto& [name, value] : keywords) {
    keys.push_back(make_text(name));
    values.push_back(value);
  }
  return make_dict(keys, values);
}

Parameters::Parameters(std::string_view function, std::vector<std::string_view> names, const Arguments& arguments)
    : function_(function), names_(std::move(names)), values_(names_.size()) {
  if (arguments.positional.size() > names_.size()) {
    fail<Problem>("'{}' takes at most {} arguments ({}), but got {}", function, names_.size(), join(names_, ", "),
                  arguments.positional.size());
  }
  for (std::size_t i = 0; i < arguments.positional.size(); ++i) values_[i] = &arguments.positional[i];
  for (const auto& [name, value] : arguments.keywords) {
    const auto found = std::find(names_.begin(), names_.end(), name);
    if (found == names_.end()) fail<Problem>("'{}' takes ({}), not '{}'", function, join(names_, ", "), name);
    if (std::exchange(values_[found - names_.begin()], &value) != nullptr) {
      fail<Problem>("'{}' got its argument '{}' twice", function, name);
    }
  }
}

Parameters::Parameters(std::string_view function, std::string_view names, const Arguments& arguments)
    : Parameters(function, split(names, " "), arguments) {}

bool Parameters::has(std::size_t index) const {
  return values_[index] != nullptr && values_[index]->get_if<None>() == nullptr;
}

const Object& Parameters::required(std::size_t index) const {
  if (values_[index] == nullptr) fail<Problem>("'{}' needs its argument '{}'", function_, names_[index]);
  return *values_[index];
}

bool Parameters::flag(std::size_t index) const { return values_[index] != nullptr && is_true(*values_[index]); }

std::int64_t Parameters::integer(std::size_t index, std::optional<std::int64_t> fallback) const {
  if (values_[index] == nullptr && fallback) return *fallback;
  const auto value = required(index).integer();
  if (!value) fail_type(fmt::format("'{}' of '{}'", names_[index], function_), "an integer", required(index));
  return *value;
}

const std::string& Parameters::text(std::size_t index) const {
  const Text* value = required(index).text();
  if (value == nullptr) fail_type(fmt::format("'{}' of '{}'", names_[index], function_), "a string", required(index));
  return value->chars;
}

}  // namespace kernsmith::source::templates
