// Every entry point that old_driver.cpp does not define succeeds and does nothing.
#include "backend/cuda/driver.hpp"

#define KERNSMITH_SUCCEED(name, symbol, ...) \
  extern "C" [[gnu::weak]] int symbol() { return 0; }
KERNSMITH_CUDA_DRIVER(KERNSMITH_SUCCEED)
