#pragma once

#include <kernsmith/device.hpp>

#include "base/text.hpp"

namespace kernsmith {

/// A setting with which a machine without a GPU tests the kernels for one.
inline bool gpu_forms_are_forced() { return environment("KERNSMITH_TEST_GPU_FORMS") == "1"; }

/// Whether built-in kernels take the form for many threads.
inline bool takes_gpu_form(const Device& device) { return device.info().is_gpu || gpu_forms_are_forced(); }

}  // namespace kernsmith
