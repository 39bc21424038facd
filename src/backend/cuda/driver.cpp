#include "backend/cuda/driver.hpp"

#include "base/errors.hpp"
#include "base/library.hpp"

namespace kernsmith::backend::cuda {
namespace {

std::string describe(const Driver& api, Result result) {
  const char* text = nullptr;
  api.error_string(result, &text);
  return fmt::format("{} (CUDA error {})", text != nullptr ? text : "unknown error", result);
}

Driver load() {
  const Library library("libcuda.so.1");
  Driver api{};
#define KERNSMITH_BIND(name, symbol, ...) library.bind(api.name, #symbol);
  KERNSMITH_CUDA_DRIVER(KERNSMITH_BIND)
#undef KERNSMITH_BIND
  try {
    library.bind(api.launch_configured, "cuLaunchKernelEx");
  } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): `launch` does the same.
  }
  if (const Result result = api.init(0); result != 0) throw DeviceError(describe(api, result));
  return api;
}

}  // namespace

const Driver& driver() {
  static const Driver api = load();
  return api;
}

void throw_error(Result result, std::string_view operation) {
  const std::string cause = describe(driver(), result);
  if (result == out_of_memory) fail<OutOfMemoryError>("cannot {}: {}", operation, cause);
  if (result == 700 || result == 702 || result == 710 || (result >= 714 && result <= 719)) {
    fail<KernelFaultError>("{}; CUDA cannot be used again in this process", cause);
  }
  fail<DeviceError>("cannot {}: {}", operation, cause);
}

InContext::InContext(const Context& context) : driver_(driver()) {
  driver_.get_context(&previous_);
  if (previous_ == context.handle) return;
  driver_.set_context(context.handle);
  // To CUDA's runtime library a thread without a context is on device 0, so that one may stay.
  restore_ = previous_ != nullptr || context.ordinal != 0;
}

InContext::~InContext() {
  if (restore_) driver_.set_context(previous_);
}

}  // namespace kernsmith::backend::cuda
