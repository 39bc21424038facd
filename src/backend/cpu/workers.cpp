#include "backend/cpu/workers.hpp"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <system_error>
#include <thread>

namespace kernsmith::backend::cpu {
namespace {

// Launches tend to come in runs, and waking a sleeping thread takes longer than a small one.
void await_change(const std::atomic<std::uint32_t>& value, std::uint32_t old) {
  const auto give_up = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  while (value == old && std::chrono::steady_clock::now() < give_up) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
  }
  value.wait(old);
}

}  // namespace

void Workers::run(std::uint64_t count, unsigned limit, const Task& task) {
  const auto threads = static_cast<unsigned>(std::min<std::uint64_t>({count, limit, shares_.size()}));
  if (threads <= 1) {
    task(0, count);
    return;
  }
  const std::lock_guard lock(turn_);
  if (!started_) start_threads();
  task_ = &task;
  threads_ = threads;
  step_ = std::max<std::uint64_t>(1, count / threads / steps_per_share);
  stopped_ = false;
  for (unsigned i = 0; i < threads; ++i) {
    shares_[i].next = i == 0 ? 0 : shares_[i - 1].end;
    shares_[i].end = shares_[i].next + count / threads + (i < count % threads);
  }
  members_ = 1;
  ++round_;
  round_.notify_all();
  work(0);
  // Threads that have not woken by now are not waited for.
  for (std::uint32_t left = --members_; left != 0; left = members_) await_change(members_, left);
}

void Workers::start_threads() {
  started_ = true;
  // Signals sent to the process belong to the program's own threads.
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  for (unsigned i = 1; i < shares_.size(); ++i) {
    try {
      std::thread(&Workers::serve, this, i).detach();
    } catch (const std::system_error&) {
      break;  // The threads that did start take over the other shares.
    }
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void Workers::serve(unsigned self) {
  pthread_setname_np(pthread_self(), "kernsmith");
  for (std::uint32_t seen = 0;;) {
    await_change(round_, seen);
    seen = round_;
    std::uint32_t members = members_;
    while (members % 2 == 1 && !members_.compare_exchange_weak(members, members + 2)) {
    }
    if (members % 2 == 0) continue;
    if (self < threads_) work(self);
    if (members_.fetch_sub(2) == 2) members_.notify_one();
  }
}

void Workers::work(unsigned self) {
  for (unsigned i = 0; i < threads_; ++i) {
    Share& share = shares_[(self + i) % threads_];
    while (!stopped_ && share.next.load(std::memory_order_relaxed) < share.end) {
      const std::uint64_t first = share.next.fetch_add(step_);
      if (first < share.end && !(*task_)(first, std::min(first + step_, share.end))) stopped_ = true;
    }
  }
}

}  // namespace kernsmith::backend::cpu
