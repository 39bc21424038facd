#pragma once

#include "convert.hpp"

/// The library's option structs, from the dicts that the package's Python half fills.
namespace kernsmith::python {

/// What programs and snippets have in common.
template <class Options>
Options read_compiler_options(nb::handle dict) {
  Options options;
  read_into(options.name, dict, "name");
  read_into(options.values, dict, "values");
  read_into(options.include_dirs, dict, "include_dirs");
  read_into(options.options, dict, "options");
  read_into(options.fast_math, dict, "fast_math");
  read_into(options.language, dict, "language");
  read_into(options.check, dict, "check");
  read_into(options.debug, dict, "debug");
  return options;
}

template <>
struct Conversion<ProgramOptions> : MappingConversion<Values> {
  static ProgramOptions read(nb::handle dict) {
    auto options = read_compiler_options<ProgramOptions>(dict);
    read_into(options.precision, dict, "precision");
    read_into(options.warns_of_unused_values, dict, "warns_of_unused_values");
    read_into(options.is_template, dict, "is_template");
    return options;
  }
  static nb::object write(const ProgramOptions& it) {
    return nb::handle(reinterpret_cast<PyObject*>(&PyDict_Type))(
        "name"_a = it.name, "values"_a = it.values, "include_dirs"_a = it.include_dirs, "options"_a = it.options,
        "fast_math"_a = it.fast_math, "language"_a = it.language, "check"_a = it.check, "debug"_a = it.debug,
        "precision"_a = it.precision, "warns_of_unused_values"_a = it.warns_of_unused_values,
        "is_template"_a = it.is_template);
  }
};

template <>
struct Conversion<SnippetOptions> : MappingConversion<Values> {
  static SnippetOptions read(nb::handle dict) {
    auto options = read_compiler_options<SnippetOptions>(dict);
    read_into(options.preamble, dict, "preamble");
    return options;
  }
};

}  // namespace kernsmith::python
