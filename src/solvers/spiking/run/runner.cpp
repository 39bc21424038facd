#include "solvers/spiking/run/runner.hpp"

#include <algorithm>
#include <chrono>
#include <kernsmith/queue.hpp>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace kernsmith::spiking {

static constexpr double seconds_for_a_chunk = 0.02;
static constexpr std::size_t fault_bytes = 16;

static double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Runner::Runner(const Model& model, const Machine& machine, HostSide& host, Samples& samples)
    : model_(model),
      machine_(machine),
      host_(host),
      samples_(samples),
      schedule_bytes_((machine.schedule().nbytes() + 15) / 16 * 16) {
  const std::size_t feeds = std::size_t(machine.capacity()) * machine.step().feed_width * machine.number_size();
  for (int turn = 0; turn < 2; ++turn) {
    chunks_.push_back(
        {PinnedBuffer(schedule_bytes_ + feeds, machine.device()),
         PinnedBuffer(fault_bytes + machine.sample_rings().size() * machine.number_size(), machine.device())});
  }
}

void Runner::restart(std::int64_t steps, std::uint64_t seed) {
  machine_.device().queue().fill(machine_.fault(), 0);
  machine_.plan().reset(steps);
  done_ = prepared_ = sent_ = steps;
  seed_ = seed;
  in_flight_ = nullptr;
  feeds_.clear();
  fault_.clear();
}

void Runner::refuse_after_fault() const {
  if (!fault_.empty()) throw NonFiniteError(fault_);
}

void Runner::run(std::int64_t steps, const RunOptions& options) {
  if (steps < 0 || steps > (std::int64_t{1} << 53) - done_)
    fail<ArgumentError>("a simulation cannot run {} steps", steps);
  refuse_after_fault();
  is_running_ = true;
  const std::shared_ptr<void> guard(nullptr, [this](void*) { is_running_ = false; });
  try {
    run_until(done_ + steps, options);
  } catch (const NonFiniteError& error) {
    if (fault_.empty()) catch_up();
    fault_ = error.what();
    throw;
  } catch (...) {
    if (fault_.empty()) catch_up();
    throw;
  }
}

void Runner::run_until(std::int64_t goal, const RunOptions& options) {
  const std::int64_t start = done_;
  for (double last = now(); sent_ < goal;) {
    const std::int64_t before = sent_;
    prepare(std::min({goal - sent_, pace_, std::int64_t{machine_.capacity()}}));
    send();
    if (sent_ == goal) drain();
    const double seconds = now() - last, fitting = double(sent_ - before) * seconds_for_a_chunk / (seconds + 1e-9);
    last += seconds;
    if (sent_ < goal)
      pace_ = std::llround(std::clamp<double>(fitting, 1, double(std::min<std::int64_t>(4 * pace_, 4096))));
    if (options.progress) options.progress(done_ - start, goal - start);
  }
  refuse_after_fault();
}

// A host step that looks at the simulation sends the rows so far, so each is made apart.
void Runner::prepare(std::int64_t count) {
  if (!machine_.step().calls.empty()) twisters_before_ = host_.twisters;
  std::vector<std::byte> row(machine_.step().feed_width * machine_.number_size());
  const bool has_feeds = !machine_.step().feeds.empty();
  for (const double start = now(); count > 0; --count) {
    if (has_feeds) host_.feed(prepared_ + 1, {row.data(), machine_.dtype()});
    feeds_.insert(feeds_.end(), row.begin(), row.end());
    ++prepared_;
    if (has_feeds && now() - start > seconds_for_a_chunk) break;
  }
}

void Runner::write_schedule(Chunk& chunk) const {
  const Step& step = machine_.step();
  const int count = static_cast<int>(chunk.end - chunk.first);
  int* const header = chunk.in.as<int>().data();
  header[ks_first_step] = static_cast<int>(chunk.first);
  header[ks_first_watched_row] = step.calls.empty() ? count - 1 : 0;
  header[ks_slots_in_row] = step.slots;
  header[ks_seed_low] = static_cast<int>(seed_), header[ks_seed_high] = static_cast<int>(seed_ >> 32);
  const auto slot = [&](int row, int number) -> int& {
    return header[ks_schedule_header + row * step.slots + number - 1];
  };

  for (int row = 0; row < count && step.feed_slot != 0; ++row)
    slot(row, step.feed_slot) = machine_.feed_ring() + row * step.feed_width;
  for (std::size_t index = 0; index < step.groups.size(); ++index) {
    const SampleGroup& group = step.groups[index];
    for (int row = 0, taken = 0; row < count; ++row)
      slot(row, group.slot) =
          is_due(group, chunk.first + row + 1) ? machine_.sample_ring(index) + taken++ * group.width : -1;
  }
  for (const auto& [rotation, number] : step.rotations) {
    for (int row = 0; row < count; ++row) {
      const double turns = std::floor(double(chunk.first + row) / rotation.steps_per_row + 1e-7);
      slot(row, number) = static_cast<int>(std::fmod(turns, double(rotation.rows)) * double(rotation.row_stride));
    }
  }
}

void Runner::send() {
  refuse_after_fault();
  if (prepared_ == sent_) return;
  const Step& step = machine_.step();
  const Queue queue = machine_.device().queue();
  Chunk& chunk = chunks_[in_flight_ == chunks_.data()];
  const std::int64_t count = prepared_ - sent_;
  chunk.first = sent_, chunk.end = prepared_;
  chunk.rows_taken.assign(step.groups.size(), 0);
  write_schedule(chunk);
  if (!feeds_.empty()) {
    std::ranges::copy(feeds_, chunk.in.data() + schedule_bytes_);
    queue.upload(machine_.arena(Strided{machine_.feed_ring()}.range(count * step.feed_width)), chunk.in,
                 schedule_bytes_);
    feeds_.clear();
  }
  queue.upload(machine_.schedule().slice(0, 0, ks_schedule_header + count * step.slots), chunk.in);
  sent_ = prepared_;
  if (!step.calls.empty()) return run_with_host_steps(chunk);

  machine_.plan().run(count);
  request(chunk, chunk.first, chunk.end);
  if (Chunk* const earlier = std::exchange(in_flight_, &chunk)) take(*earlier, earlier->end);
}

void Runner::run_with_host_steps(Chunk& chunk) {
  const auto finish = [&](std::int64_t end) {
    serving_ = nullptr;
    if (!fault_.empty()) return;
    request(chunk, done_, end);
    take(chunk, end);
  };
  serving_ = &chunk;
  served_step_ = chunk.first;
  try {
    machine_.plan().run(chunk.end - chunk.first);
  } catch (...) {
    // The feeds of the steps that did not happen will be made again.
    prepared_ = sent_ = std::max(chunk.first, served_step_ - 1);
    machine_.plan().reset(sent_);
    host_.twisters = twisters_before_;
    std::vector<std::byte> row(machine_.step().feed_width * machine_.number_size());
    for (std::int64_t step = chunk.first + 1; step <= sent_; ++step) host_.feed(step, {row.data(), machine_.dtype()});
    finish(sent_);
    throw;
  }
  finish(chunk.end);
}

void Runner::serve(const Batch& batch) {
  const std::vector<Batch>& batches = machine_.step().batches;
  if (&batch == &*std::ranges::find(batches, Worker{Kind::Host}, &Batch::worker)) ++served_step_;
  // Whatever made a number that is not finite has left its fault.
  if (!host_.fetch(batch)) catch_up();
  refuse_after_fault();
  host_.call(batch, served_step_);
}

void Runner::catch_up() {
  if (serving_ == nullptr) {
    send();
    drain();
  } else if (fault_.empty()) {
    request(*serving_, done_, served_step_ - 1);
    take(*serving_, served_step_ - 1);
  }
}

void Runner::drain() {
  if (Chunk* const chunk = std::exchange(in_flight_, nullptr)) take(*chunk, chunk->end);
}

int Runner::rows_due(std::size_t group, std::int64_t from, std::int64_t end) const {
  int rows = 0;
  for (std::int64_t step = from + 1; step <= end; ++step) rows += is_due(machine_.step().groups[group], step);
  return rows;
}

void Runner::request(const Chunk& chunk, std::int64_t from, std::int64_t end) const {
  const Queue queue = machine_.device().queue();
  queue.download(chunk.out, machine_.fault());
  for (std::size_t group = 0; group < chunk.rows_taken.size(); ++group) {
    const Strided ring =
        Strided{machine_.sample_ring(group), machine_.step().groups[group].width}.from(chunk.rows_taken[group]);
    const Range range{ring.at, ring[rows_due(group, from, end)]};
    if (range.size() == 0) continue;
    queue.download(chunk.out, machine_.arena(range),
                   fault_bytes + (range.first - machine_.sample_rings().first) * machine_.number_size());
  }
}

void Runner::take(Chunk& chunk, std::int64_t end) {
  const std::byte* const bytes = chunk.out.data();
  const int* const fault = reinterpret_cast<const int*>(bytes);
  if (fault[ks_fault_blame] != 0) {
    end = chunk.first + (static_cast<std::uint32_t>(fault[ks_fault_step]) - static_cast<std::uint32_t>(chunk.first));
    fault_ = fmt::format("the signal '{}' is not finite in step {} (t = {:g} s)",
                         printable(model_.storages()[fault[ks_fault_blame] - 1].name), end + 1,
                         double(end + 1) * model_.dt());
  }
  for (std::size_t index = 0; index < chunk.rows_taken.size(); ++index) {
    const SampleGroup& group = machine_.step().groups[index];
    const int rows = rows_due(index, done_, end);
    const int first =
        machine_.sample_ring(index) - machine_.sample_rings().first + chunk.rows_taken[index] * group.width;
    samples_.append(group, bytes + fault_bytes + first * machine_.number_size(), rows);
    chunk.rows_taken[index] += rows;
  }
  done_ = end;
  refuse_after_fault();
}

}  // namespace kernsmith::spiking
