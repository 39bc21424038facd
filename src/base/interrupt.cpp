#include <kernsmith/interrupt.hpp>
#include <utility>

#include "base/faults.hpp"

namespace kernsmith {
namespace {

[[gnu::tls_model("initial-exec")]] thread_local Interrupt* innermost = nullptr;

}  // namespace

Interrupt::Scope::Scope(Interrupt* interrupt) noexcept : outer_(std::exchange(innermost, interrupt)) {
  if (interrupt != nullptr) interrupt->requested_.store(false, std::memory_order_relaxed);
}

Interrupt::Scope::~Scope() { innermost = outer_; }

void Interrupt::request() noexcept {
  requested_ = true;
  stop_guarded(*this);
}

const Interrupt* Interrupt::current() noexcept { return innermost; }

}  // namespace kernsmith
