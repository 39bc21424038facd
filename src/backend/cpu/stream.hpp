#pragma once

#include "backend/backend.hpp"
#include "backend/cpu/stacks.hpp"
#include "backend/cpu/workers.hpp"

namespace kernsmith::backend::cpu {

/// A stream that finishes each piece of work before it returns, with the calling thread as one of the workers.
std::unique_ptr<Stream> make_stream(Workers& workers, StackPool& stacks);

}  // namespace kernsmith::backend::cpu
