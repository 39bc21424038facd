#pragma once

/// Nothing in a namespace `detail` is part of the interface.
namespace kernsmith::detail {

/// The library's own way into its handles.
struct Internals;

}  // namespace kernsmith::detail
