// Built without sanitizers, as the kernels are, since those cannot follow a switch of stacks. So it calls no inline
// function of the standard library, for which the linker might choose an instrumented copy.
#include "backend/cpu/fibers.hpp"

#include <boost/context/detail/fcontext.hpp>

#include "backend/cpu/stacks.hpp"
#include "base/faults.hpp"

namespace kernsmith::backend::cpu::fibers {
namespace {

namespace context = boost::context::detail;

enum class State : unsigned char { Ready, AtBarrier, InExchange, AskingActive, Done };

struct Fiber {
  context::fcontext_t context;
  State state;
  bool vote;
  int operand;  // The source lane of an exchange, or the line of a question.
  unsigned mask;
  unsigned long long value;
  ks_warp_result* result;
};

struct Block {
  void (*thread)(const void*, unsigned);
  const void* argument;
  context::fcontext_t scheduler;
  unsigned running;
  unsigned votes;
  Fiber fibers[1024];
};

[[gnu::tls_model("initial-exec")]] thread_local Block* current = nullptr;
thread_local char* const* current_stacks = nullptr;

Fiber& self() {
  if (current == nullptr) abandon("threads wait for each other in code that was not seen to do so");
  return current->fibers[current->running];
}

void suspend(State state) {
  Block& block = *current;
  block.fibers[block.running].state = state;
  block.scheduler = context::jump_fcontext(block.scheduler, nullptr).fctx;
}

void start(context::transfer_t from) {
  current->scheduler = from.fctx;
  current->thread(current->argument, current->running);
  suspend(State::Done);
}

void complete_exchange(Fiber* lanes, unsigned group) {
  unsigned nonzero = 0;
  for (unsigned rest = group; rest != 0; rest &= rest - 1) {
    if (lanes[__builtin_ctz(rest)].value != 0) nonzero |= rest & -rest;
  }
  for (unsigned rest = group; rest != 0; rest &= rest - 1) {
    Fiber& lane = lanes[__builtin_ctz(rest)];
    const bool has_source = lane.operand >= 0 && (group >> lane.operand & 1) != 0;
    *lane.result = {has_source ? lanes[lane.operand].value : 0, group, nonzero, 0};
    for (unsigned others = lane.operand < 0 ? group : 0; others != 0; others &= others - 1) {
      if (lanes[__builtin_ctz(others)].value == lane.value) lane.result->equal |= others & -others;
    }
    lane.state = State::Ready;
  }
}

// Completes every exchange that all its living lanes have reached.
bool complete_exchanges(Fiber* lanes, unsigned count, unsigned living) {
  bool any = false;
  for (unsigned i = 0; i < count; ++i) {
    if (lanes[i].state != State::InExchange) continue;
    const unsigned group = (lanes[i].mask & living) | 1U << i;
    bool all_here = true;
    for (unsigned rest = group; rest != 0 && all_here; rest &= rest - 1) {
      const Fiber& other = lanes[__builtin_ctz(rest)];
      all_here = other.state == State::InExchange && other.mask == lanes[i].mask;
    }
    if (all_here) complete_exchange(lanes, group);
    any |= all_here;
  }
  return any;
}

// The lanes at the earliest line go on together; those further down wait for them, as a warp reconverges.
bool answer_active(Fiber* lanes, unsigned count) {
  unsigned group = 0;
  for (unsigned i = 0; i < count; ++i) {
    if (lanes[i].state != State::AskingActive) continue;
    const int earliest = group != 0 ? lanes[__builtin_ctz(group)].operand : lanes[i].operand;
    if (lanes[i].operand < earliest) group = 0;
    if (lanes[i].operand <= earliest) group |= 1U << i;
  }
  for (unsigned rest = group; rest != 0; rest &= rest - 1) {
    lanes[__builtin_ctz(rest)].mask = group;
    lanes[__builtin_ctz(rest)].state = State::Ready;
  }
  return group != 0;
}

// Runs a warp until each of its lanes is at a barrier or done.
void run_warp(Block& block, unsigned first, unsigned count) {
  Fiber* lanes = block.fibers + first;
  for (;;) {
    unsigned living = 0;
    bool waiting = false;
    for (unsigned i = 0; i < count; ++i) {
      if (lanes[i].state == State::Ready) {
        block.running = first + i;
        lanes[i].context = context::jump_fcontext(lanes[i].context, nullptr).fctx;
      }
      living |= static_cast<unsigned>(lanes[i].state != State::Done) << i;
      waiting |= lanes[i].state == State::InExchange || lanes[i].state == State::AskingActive;
    }
    if (!waiting) return;
    if (!complete_exchanges(lanes, count, living) && !answer_active(lanes, count)) {
      abandon("a warp operation waits for ever: its mask names lanes that are at a barrier, or that gave another mask");
    }
  }
}

}  // namespace

void use_stacks(char* const* stacks) {
  current_stacks = stacks;
  current = nullptr;
}

void run_block(void (*thread)(const void*, unsigned), const void* argument, unsigned count) {
  Block block;
  block.thread = thread;
  block.argument = argument;
  for (unsigned i = 0; i < count; ++i) {
    block.fibers[i].context = context::make_fcontext(current_stacks[i], stack_bytes - 4096, start);
    block.fibers[i].state = State::Ready;
  }
  current = &block;
  for (unsigned votes = 1; votes != 0; block.votes = votes) {
    for (unsigned first = 0; first < count; first += 32)
      run_warp(block, first, count - first < 32 ? count - first : 32);
    votes = 0;
    for (unsigned i = 0; i < count; ++i) {
      if (block.fibers[i].state != State::AtBarrier) continue;
      votes += 65536 + block.fibers[i].vote;
      block.fibers[i].state = State::Ready;
    }
  }
  current = nullptr;
}

unsigned barrier(bool vote) {
  self().vote = vote;
  suspend(State::AtBarrier);
  return current->votes;
}

ks_warp_result exchange(unsigned mask, unsigned long long value, int source) {
  ks_warp_result result;
  Fiber& fiber = self();
  fiber.mask = mask;
  fiber.value = value;
  fiber.operand = source;
  fiber.result = &result;
  suspend(State::InExchange);
  return result;
}

unsigned active_lanes(int line) {
  Fiber& fiber = self();
  fiber.operand = line;
  suspend(State::AskingActive);
  return fiber.mask;
}

}  // namespace kernsmith::backend::cpu::fibers
