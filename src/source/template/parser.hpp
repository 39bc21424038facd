#pragma once

#include <span>
#include <string_view>

#include "source/template/site.hpp"
#include "source/template/syntax.hpp"

namespace kernsmith::source::templates {

/// Ends the message of an error in `{{ }}` that stands where C could have an initializer.
constexpr std::string_view initializer_advice = "; if these braces are a C initializer, write them apart: { {x} }";

/// Builds the tree of `file`, which must outlive it. Throws TemplateError.
Template parse(const SourceFile& file, std::span<const Site> sites);

}  // namespace kernsmith::source::templates
