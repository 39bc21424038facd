#include "backend/cpu/check/checker.hpp"

#include <algorithm>
#include <mutex>

#include "backend/cpu/check/races.hpp"
#include "backend/cpu/fibers.hpp"
#include "base/errors.hpp"
#include "base/faults.hpp"

namespace kernsmith::backend::cpu {
namespace {

// One launch. Its threads call it from their fibers.
class Checker {
 public:
  Checker(const HostFunction& function, const LaunchShape& shape, std::span<const Argument> arguments,
          std::span<std::uint64_t> addresses)
      : code(*function.checked),
        memory(function, shape, arguments, addresses),
        notes(shape),
        races_(ordering_, notes) {}

  void begin_block(std::uint32_t number, unsigned threads) {
    threads_.assign(threads, {});
    ordering_.begin_block(number, threads);
    switch_to(0);
  }

  void switch_to(unsigned thread) {
    races_.finish_write();
    ordering_.thread = thread;
    self_ = &threads_[thread];
  }

  void start(unsigned thread) {
    switch_to(thread);
    self_->calls = 0;
  }

  void enter(const void* place) { self_->calls = code.sites.inside(self_->calls, place); }
  void leave() { self_->calls = code.sites.caller_of(self_->calls); }
  void fence() { ordering_.fence(); }

  void access(std::uint64_t address, std::size_t bytes, ks_access how, const void* place) {
    last_calls_ = self_->calls;
    last_place_ = place;
    Area* area = memory.areas.find(address);
    const bool writes = is_write(how);
    if (area == nullptr && memory.misses_a_copy(address, writes))
      abandon(
          "it also reaches an argument through a stored address, which the checker follows only after View::address()");
    if (area == nullptr || bytes == 0) return;
    const std::uint32_t site = code.sites.inside(self_->calls, place);
    if (address >= area->begin && address <= area->end && bytes <= area->end - address) {
      // A kernel may cast const away.
      area->may_be_written |= writes;
      return races_.watch(*area, address, bytes, how, site);
    }
    notes.add(Notes::StrayAccess, ordering_.stamp(site), {}, area,
              [&] { return fmt::format("{} {}", writes ? "writes" : "reads", area->describe(address, bytes, true)); });
    if (area->memory != nullptr && !area->memory->open(address, bytes))
      abandon("it strayed too often, and the check ends here");
  }

  void bad_index(long index, const char* type, const void* place) {
    notes.add(Notes::BadIndex, ordering_.stamp(code.sites.inside(self_->calls, place)), {}, nullptr,
              [&] { return fmt::format("uses the index {} in an array of type {}", index, type); });
  }

  void misaligned(std::uint64_t address, std::size_t alignment, const char* type, const void* place) {
    const Area* area = memory.areas.find(address);
    if (area == nullptr) return;
    notes.add(Notes::Misaligned, ordering_.stamp(code.sites.inside(self_->calls, place)), {}, area, [&] {
      return fmt::format("uses {} as a {}, which must start at a multiple of {} bytes",
                         area->describe(address, alignment, false), type, alignment);
    });
  }

  unsigned barrier(bool vote, const void* place) {
    self_->barrier = code.sites.inside(self_->calls, place);
    const unsigned votes = waiting([&] { return fibers::barrier(vote); });
    // The first thread to go on finds all others still where they stopped.
    if (self_->barrier != 0) pass_barrier();
    return votes;
  }

  ks_warp_result exchange(unsigned mask, unsigned long long value, int source) {
    self_->awaits_lanes = true;
    const ks_warp_result result = waiting([&] { return fibers::exchange(mask, value, source); });
    if (!self_->awaits_lanes) return result;
    ordering_.join_lanes(result.lanes);
    for (unsigned lane = 0; lane < 32; ++lane) {
      if ((result.lanes >> lane & 1) != 0) threads_[ordering_.thread / 32 * 32 + lane].awaits_lanes = false;
    }
    return result;
  }

  template <class Wait>
  auto waiting(Wait wait) -> decltype(wait()) {
    const unsigned thread = ordering_.thread;
    const auto result = wait();
    switch_to(thread);
    return result;
  }

  void note_fault(const std::string& cause) {
    // A site is named by the address after an instruction. Outside the program, the last access is the best that is
    // known.
    const auto* instruction = static_cast<const char*>(faulting_instruction());
    const std::uint32_t site = code.sites.covers(instruction) ? code.sites.inside(self_->calls, instruction + 1)
                                                              : code.sites.inside(last_calls_, last_place_);
    notes.add(Notes::Fault, ordering_.stamp(site), {}, nullptr, [&] { return "was stopped: " + cause; });
  }

  CheckedCode& code;
  LaunchMemory memory;
  Notes notes;

 private:
  struct Thread {
    std::uint32_t calls = 0;
    std::uint32_t barrier = 0;  ///< The site of the one at which it waits.
    bool awaits_lanes = false;
  };

  void pass_barrier() {
    const std::uint32_t site = self_->barrier;
    const auto is_here = [&](const Thread& thread) { return thread.barrier == site; };
    if (const auto other = std::find_if_not(threads_.begin(), threads_.end(), is_here); other != threads_.end()) {
      const Stamp absent{ordering_.block, static_cast<std::uint32_t>(other - threads_.begin()), 0, other->barrier};
      notes.add(Notes::Barrier, ordering_.stamp(site), absent, nullptr, [&] {
        return fmt::format("waits at a barrier that only {} of the block's {} threads reach; <other> {}",
                           std::count_if(threads_.begin(), threads_.end(), is_here), threads_.size(),
                           other->barrier != 0 ? "waits at <there>" : "has ended");
      });
    }
    for (Thread& thread : threads_) thread.barrier = 0;
    ordering_.pass_barrier();
  }

  Ordering ordering_;
  Races races_;
  std::vector<Thread> threads_;
  Thread* self_ = nullptr;
  std::uint32_t last_calls_ = 0;
  const void* last_place_ = nullptr;
};

// Null while a program is loaded or unloaded, when its code also runs.
[[gnu::tls_model("initial-exec")]] thread_local Checker* current = nullptr;

// A kernel's frames cannot be unwound.
template <class Action>
auto without_exceptions(Action action) {
  try {
    return action();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): `abandon` must not jump out of a handler.
  }
  abandon("the checker ran out of memory");
}

unsigned barrier(bool vote) { return current->barrier(vote, __builtin_return_address(0)); }

void run_block(void (*thread)(const void*, unsigned), const void* argument, unsigned count) {
  struct Call {
    void (*thread)(const void*, unsigned);
    const void* argument;
  } const call{thread, argument};
  const auto start = [](const void* data, unsigned index) {
    current->start(index);
    static_cast<const Call*>(data)->thread(static_cast<const Call*>(data)->argument, index);
  };
  fibers::run_block(start, &call, count);
  current->switch_to(0);
}

}  // namespace

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it is constant, and its lambdas do not run here.
constinit const ks_host_calls checked_calls{
    .run_block = run_block,
    .barrier = barrier,
    .exchange = [](unsigned mask, unsigned long long value,
                   int source) { return current->exchange(mask, value, source); },
    .active_lanes = [](int line) { return current->waiting([&] { return fibers::active_lanes(line); }); },
    .dynamic_shared = [] { return reinterpret_cast<void*>(current->code.dynamic_shared.begin()); },
    .fault = abandon,
    .access =
        [](const void* address, unsigned long size, ks_access how, const void* place) {
          if (current != nullptr)
            without_exceptions([&] { current->access(reinterpret_cast<std::uint64_t>(address), size, how, place); });
        },
    .enter = [](const void* place) { current != nullptr ? current->enter(place) : void(); },
    .leave = [] { current != nullptr ? current->leave() : void(); },
    .fence = [] { current->fence(); },
    .bad_index = [](long index, const char* type, const void* place) { current->bad_index(index, type, place); },
    .misaligned =
        [](const void* address, unsigned long alignment, const char* type, const void* place) {
          current->misaligned(reinterpret_cast<std::uint64_t>(address), alignment, type, place);
        },
    .fenced =
        [](const void* model, unsigned long size, unsigned long element_size, const char* name) {
          return without_exceptions(
              [&] { return current->memory.shared_variable(model, size, {name, 0, 0, element_size}); });
        }};

void run_checked(const HostFunction& function, const LaunchShape& shape, std::span<const Argument> arguments,
                 std::span<std::uint64_t> addresses,
                 const std::function<std::optional<std::string>(std::uint64_t)>& run_block) {
  const std::uint64_t blocks = std::uint64_t{shape.grid[0]} * shape.grid[1] * shape.grid[2];
  if (blocks >= UINT32_MAX) fail<ArgumentError>("a checked launch can have at most 2^32 - 2 blocks, not {}", blocks);
  const std::lock_guard lock(function.checked->mutex);
  Checker checker(function, shape, arguments, addresses);
  current = &checker;
  for (std::uint32_t block = 0; block < blocks; ++block) {
    checker.begin_block(block + 1, shape.block[0] * shape.block[1] * shape.block[2]);
    if (const std::optional<std::string> cause = run_block(block)) {
      checker.note_fault(*cause);
      break;
    }
  }
  current = nullptr;
  checker.memory.copy_back();
  if (std::vector<Finding> findings = checker.notes.findings(checker.code.sites); !findings.empty())
    throw CheckError(function.name, std::move(findings));
}

}  // namespace kernsmith::backend::cpu
