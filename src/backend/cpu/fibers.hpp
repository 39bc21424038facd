#pragma once

#include "backend/cpu/prelude/abi.h"

/// The threads of one block as fibers on one thread of the host, in warps of 32. See ks_host_calls for the contracts.
namespace kernsmith::backend::cpu::fibers {

/// Gives this thread the tops of one stack for each thread of the blocks that it is about to run.
void use_stacks(char* const* stacks);

void run_block(void (*thread)(const void*, unsigned), const void* argument, unsigned count);
unsigned barrier(bool vote);
ks_warp_result exchange(unsigned mask, unsigned long long value, int source);
unsigned active_lanes(int line);

}  // namespace kernsmith::backend::cpu::fibers
