#pragma once

#include <optional>
#include <string_view>

#include "source/template/object.hpp"

// Python's operators. Each throws Problem where Python raises, or would leave 64-bit integers and real floats.
namespace kernsmith::source::templates {

/// One of `+ - * / // % **`.
Object arithmetic(std::string_view symbol, const Object& left, const Object& right);

Object negate(const Object& operand);

/// One of `== != < <= > >=`, "in" and "not in".
bool compare(std::string_view symbol, const Object& left, const Object& right);

/// Nothing if there is no such index or key.
std::optional<Object> subscript(const Object& object, const Object& key);

/// `object[start:stop:step]`; a bound that was left out is `none`.
Object slice(const Object& object, const Object& start, const Object& stop, const Object& step);

/// `int(value)`.
std::int64_t truncate(double value);

}  // namespace kernsmith::source::templates
