#pragma once

#include "backend/backend.hpp"

/// OpenBLAS.
namespace kernsmith::backend::cpu {

bool has_gemm();
void run_gemm(const Gemm& gemm);

}  // namespace kernsmith::backend::cpu
