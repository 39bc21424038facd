#pragma once

#include <kernsmith/program_options.hpp>

#include "source/token.hpp"
#include "source/type_code.hpp"

namespace kernsmith::source {

/// A built-in vector type, such as float4.
struct VectorType {
  std::string_view stem;     ///< "uint" in uint4.
  std::string_view element;  ///< How C spells one lane.
  DType dtype = DType::Float32;
  int lanes = 1;
  std::size_t size = 0;
  std::size_t alignment = 0;
};

std::optional<VectorType> vector_type(std::string_view name, Language language);

/// The C definition of a standard typedef such as uint32_t or uint; empty for any other name.
std::string_view standard_typedef(std::string_view name);

/// A function of <math.h>, or of CUDA's additions to it, by its name for double.
bool is_math_function(std::string_view name);

/// A function at which the threads of a block wait for each other.
bool is_barrier(const Token& token);

/// A function through which the threads of a warp wait for each other.
bool is_warp_operation(const Token& token);

}  // namespace kernsmith::source
