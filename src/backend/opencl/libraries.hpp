#pragma once

#include "backend/opencl/module.hpp"

/// CLBlast.
namespace kernsmith::backend::opencl {

bool has_gemm();
void run_gemm(cl_command_queue queue, const Gemm& gemm);

}  // namespace kernsmith::backend::opencl
