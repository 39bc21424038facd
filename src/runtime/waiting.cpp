#include "runtime/waiting.hpp"

#include <chrono>
#include <kernsmith/error.hpp>
#include <kernsmith/interrupt.hpp>
#include <thread>

namespace kernsmith::detail {

// No driver's wait returns for a signal. Short waits spin, as the drivers' do, and long ones end at most 1% late.
void await(const backend::Event& event) {
  const Interrupt* interrupt = Interrupt::current();
  if (interrupt == nullptr) return event.wait();
  const auto start = std::chrono::steady_clock::now();
  while (!event.is_done()) {
    if (interrupt->is_requested()) throw InterruptedError("a wait was interrupted; the device's work goes on");
    const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - start;
    if (waited < std::chrono::milliseconds(20)) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 200, std::chrono::milliseconds(5)));
    }
  }
}

void await_if_interruptible(backend::Stream& stream) {
  if (Interrupt::current() != nullptr && stream.is_done() != true) await(*stream.record(false));
}

}  // namespace kernsmith::detail
