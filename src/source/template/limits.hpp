#pragma once

#include <cstddef>

// What keeps a runaway template from taking the stack, the memory or the afternoon. docs/templates.md lists them.
namespace kernsmith::source::templates {

/// Brackets in an expression, blocks in a file, containers in a value.
constexpr int max_nesting = 50;

/// Operators applied one upon another, as in `a + b + c`.
constexpr int max_expression_height = 200;

/// Blocks and expressions under evaluation at once, through all macro calls and includes.
constexpr int max_recursion = 500;

/// Items in a container, nested ones included.
constexpr std::size_t max_items = 1'000'000;

/// Bytes in a string and in the output.
constexpr std::size_t max_text = std::size_t{16} << 20;

/// Loop iterations, operations and the items that they touch, in one rendering.
constexpr std::size_t max_steps = 10'000'000;

/// Names that one rendering includes or imports.
constexpr std::size_t max_files = 1000;

/// The width and the precision of a format.
constexpr int max_field = 1000;

}  // namespace kernsmith::source::templates
