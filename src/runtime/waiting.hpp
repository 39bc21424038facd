#pragma once

#include "backend/backend.hpp"

namespace kernsmith::detail {

/// Waits for the event. Throws InterruptedError if this thread's Interrupt asks for that.
void await(const backend::Event& event);

/// Before a call that blocks until the stream is done: if this thread can be interrupted, waits for that here.
void await_if_interruptible(backend::Stream& stream);

}  // namespace kernsmith::detail
