#pragma once

#include <vector>

#include "source/template/site.hpp"
#include "source/template/syntax.hpp"

namespace kernsmith::source::templates {

/// The template syntax in `file`, in order; all else is C. Adds the names that its Jinja tags use to `variables`.
/// Throws TemplateError for a tag that does not end, and for Mako.
std::vector<Site> find_sites(const SourceFile& file, const Values& values, Names& variables);

}  // namespace kernsmith::source::templates
