#include "backend/cpu/stream.hpp"

#include <algorithm>
#include <chrono>
#include <climits>
#include <cstring>

#include "backend/cpu/check/checker.hpp"
#include "backend/cpu/fibers.hpp"
#include "backend/cpu/libraries.hpp"
#include "backend/cpu/module.hpp"
#include "base/errors.hpp"
#include "base/faults.hpp"
#include "base/small_buffer.hpp"

namespace kernsmith::backend::cpu {
namespace {

struct HostEvent final : Event {
  std::chrono::steady_clock::time_point time = std::chrono::steady_clock::now();

  void wait() const override {}
  bool is_done() const override { return true; }
  double seconds_since(const Event& start) const override {
    return std::chrono::duration<double>(time - static_cast<const HostEvent&>(start).time).count();
  }
};

std::byte* pointer(Region region) { return reinterpret_cast<std::byte*>(region.address()); }

// One launch, shared by the threads that run it.
struct Run {
  const HostFunction& function;
  ks_launch launch;
  StackPool& pool;
  std::mutex mutex = {};
  std::optional<std::string> fault = {};
  const Interrupt* interrupt = Interrupt::current();

  bool is_interrupted() const { return interrupt != nullptr && interrupt->is_requested(); }

  void throw_if_interrupted() const {
    if (fault && is_interrupted()) throw InterruptedError("a launch on cpu was interrupted, and is unfinished");
  }

  bool blocks(std::uint64_t first, std::uint64_t end) {
    struct Call {
      Run* run;
      std::uint64_t first, end;
    } call{this, first, end};
    const std::vector<char*> stacks =
        function.cooperative ? pool.take(launch.block[0] * launch.block[1] * launch.block[2]) : std::vector<char*>();
    std::optional<std::string> cause;
    if (is_interrupted()) {
      cause = "it was interrupted";
    } else if (function.cooperative && stacks.empty()) {
      cause = "there is no memory for its threads' stacks";
    } else {
      fibers::use_stacks(stacks.data());
      cause = run_guarded(
          [](void* data) {
            const auto& [run, from, to] = *static_cast<Call*>(data);
            run->function.entry(&run->launch, from, to);
          },
          &call, function.takes_locks ? nullptr : interrupt);
    }
    if (!stacks.empty()) pool.give_back(stacks);
    if (!cause) return true;
    const std::lock_guard lock(mutex);
    if (!fault) fault = std::move(cause);
    return false;
  }
};

class HostStream final : public Stream {
 public:
  HostStream(Workers& workers, StackPool& stacks) : workers_(workers), stacks_(stacks) {}

  void launch(const Function& function, const LaunchShape& shape, std::span<const Argument> arguments) override {
    SmallBuffer<std::uint64_t> addresses(arguments.size());
    SmallBuffer<const void*> values(arguments.size());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const Argument& argument = arguments[i];
      addresses[i] = argument.kind == Argument::Local ? argument.region.offset : argument.region.address();
      values[i] = argument.kind == Argument::Bytes ? argument.bytes : &addresses[i];
    }
    Run run{static_cast<const HostFunction&>(function), {.arguments = values.data()}, stacks_};
    std::copy_n(shape.grid.begin(), 3, run.launch.grid);
    std::copy_n(shape.block.begin(), 3, run.launch.block);
    std::copy_n(shape.threads.begin(), 3, run.launch.threads);
    if (run.function.checked != nullptr) {
      try {
        return run_checked(run.function, shape, arguments, addresses.span(), [&](std::uint64_t block) {
          run.blocks(block, block + 1);
          return run.fault;
        });
      } catch (const Error&) {
        run.throw_if_interrupted();
        throw;
      }
    }
    const unsigned limit = run.function.on_one_thread ? 1
                           : run.function.cooperative ? max_fibers / (shape.block[0] * shape.block[1] * shape.block[2])
                                                      : UINT_MAX;
    // Whole rows of blocks give the longest loops.
    const std::uint64_t rows = std::uint64_t{shape.grid[1]} * shape.grid[2];
    const std::uint64_t unit = workers_.are_many(rows) ? shape.grid[0] : 1;
    workers_.run(unit == 1 ? rows * shape.grid[0] : rows, limit,
                 [&run, unit](std::uint64_t first, std::uint64_t end) { return run.blocks(first * unit, end * unit); });
    run.throw_if_interrupted();
    if (run.fault) throw KernelFaultError(*run.fault);
  }

  void copy(Region to, Region from, std::size_t bytes) override { transfer(pointer(to), pointer(from), bytes); }
  void upload(Region to, const void* from, std::size_t bytes, bool) override { transfer(pointer(to), from, bytes); }
  void download(void* to, Region from, std::size_t bytes, bool) override { transfer(to, pointer(from), bytes); }

  void fill(Region to, std::size_t bytes, std::span<const std::byte> pattern) override {
    std::array<std::byte, 1024> run{};
    for (std::size_t i = 0; i < std::min(bytes, run.size()); ++i) run[i] = pattern[i % pattern.size()];
    in_pieces(bytes, [&](std::size_t offset, std::size_t size) {
      std::byte* at = pointer(to) + offset;
      if (pattern.size() == 1) return void(std::memset(at, static_cast<int>(pattern[0]), size));
      for (std::size_t i = 0; i < size; i += run.size())
        std::memcpy(at + i, run.data(), std::min(run.size(), size - i));
    });
  }

  void gemm(const Gemm& gemm) override { run_gemm(gemm); }

  std::unique_ptr<Event> record(bool) override { return std::make_unique<HostEvent>(); }
  void wait(const Event&) override {}
  void synchronize() override {}

 private:
  template <class F>
  void in_pieces(std::size_t bytes, F work) {
    constexpr std::size_t piece = 256 << 10;
    workers_.run((bytes + piece - 1) / piece, UINT_MAX, [&](std::uint64_t first, std::uint64_t end) {
      work(first * piece, std::min(end * piece, bytes) - first * piece);
      return true;
    });
  }

  void transfer(void* to, const void* from, std::size_t bytes) {
    in_pieces(bytes, [&](std::size_t offset, std::size_t size) {
      std::memcpy(static_cast<std::byte*>(to) + offset, static_cast<const std::byte*>(from) + offset, size);
    });
  }

  Workers& workers_;
  StackPool& stacks_;
};

}  // namespace

std::unique_ptr<Stream> make_stream(Workers& workers, StackPool& stacks) {
  return std::make_unique<HostStream>(workers, stacks);
}

}  // namespace kernsmith::backend::cpu
