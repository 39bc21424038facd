#pragma once

#include <string_view>

#include "source/template/arguments.hpp"
#include "source/template/object.hpp"

// Jinja's filters, tests and functions, and Python's methods. Each throws Problem for a name outside the subset.
namespace kernsmith::source::templates {

bool is_filter(std::string_view name);
Object apply_filter(std::string_view name, const Object& input, const Arguments& arguments);

bool is_test(std::string_view name);
bool apply_test(std::string_view name, const Object& input, const Arguments& arguments);

Object call_method(const Object& object, std::string_view name, const Arguments& arguments);

/// An attribute of `loop`, such as "index0".
Object loop_attribute(Loop& loop, std::string_view name);

Object make_range(const Arguments& arguments);

/// The (key, value) tuples.
Objects entries_of(const Dict& dict);

}  // namespace kernsmith::source::templates
