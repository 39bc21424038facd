#pragma once

#include <kernsmith/array.hpp>
#include <kernsmith/program.hpp>

namespace kernsmith::solvers {

/// The texts of files under src/solvers/, each behind a #line that names it.
std::string source_files(const std::vector<std::string>& paths);

/// A program of CUDA source with no placeholders. The latest few hundred are kept, so the same text compiles once.
Program kept_program(const std::string& source, const std::string& name);

/// Whether kernels take the form for many threads. A test setting gives that form to other devices.
bool takes_gpu_form(const Device& device);

/// Throws unless `dtype` is float32, or float64 on a device that has it.
void check_precision(DType dtype, const Device& device);

/// A 1-D array of float32 or float64, and back from any such array, with no kernel to compile.
Array upload_reals(const std::vector<double>& numbers, DType dtype, const Device& device);
std::vector<double> download_reals(const Array& array);

}  // namespace kernsmith::solvers
