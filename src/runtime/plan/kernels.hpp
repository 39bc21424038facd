#pragma once

#include <kernsmith/kernel.hpp>

namespace kernsmith::detail {

/// A kernel of kernels.cu that moves words of 1, 2, 4 or 8 bytes.
Kernel plan_kernel(std::string_view name, const Device& device, std::size_t word_bytes = 4);

/// For one whose threads stride over `count` items.
Geometry striding_geometry(const Device& device, std::int64_t count, std::string_view label, double bytes);

/// `to` is contiguous, and `element` starts with one of its type.
void fill_by_kernel(const View& to, const std::array<std::byte, 16>& element);

}  // namespace kernsmith::detail
