#pragma once

#include <cstddef>

// What keeps runaway source from taking the stack or the memory. docs/limits.md lists them.
namespace kernsmith::source {

/// In the source with each inclusion of a header, and again in all that macros expand to.
constexpr std::size_t max_tokens = 8'000'000;

/// Bytes in the tokens that macros expand to, which # and ## can double at each level.
constexpr std::size_t max_expanded_bytes = std::size_t{128} << 20;

/// Macro calls in each other's arguments.
constexpr int max_argument_depth = 200;

/// Macros that expand to each other.
constexpr std::size_t max_macro_chain = 1000;

constexpr int max_include_depth = 64;
constexpr int max_includes = 20'000;
constexpr std::size_t max_included_bytes = std::size_t{256} << 20;

constexpr int max_bracket_depth = 1000;
constexpr int max_statement_depth = 200;
constexpr int max_template_depth = 200;

/// Pairs of a name's use and a declaration of that name, which overloads multiply.
constexpr std::size_t max_references = 50'000'000;

/// Textures and surfaces that are declared at file scope. Each is followed through each function.
constexpr std::size_t max_texture_references = 1024;

/// Brackets and signs in the expression of an #if.
constexpr int max_condition_depth = 200;

}  // namespace kernsmith::source
