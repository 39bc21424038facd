#include "runtime/plan/probe_state.hpp"

#include <algorithm>

#include "base/internals.hpp"
#include "runtime/device_state.hpp"
#include "runtime/plan/kernels.hpp"

namespace kernsmith::detail {
namespace {

std::int64_t slots_for(const View& array, const ProbeOptions& options) {
  const std::size_t fitting = options.device_bytes / 2 / std::max<std::size_t>(array.nbytes(), 1);
  return static_cast<std::int64_t>(std::clamp<std::size_t>(fitting, 1, 16384));
}

}  // namespace

ProbeState::ProbeState(const View& array, const ProbeOptions& options, std::int64_t steps)
    : source(array),
      every(options.every),
      slots_(slots_for(array, options)),
      word_bytes_(std::min<std::size_t>(size_of(array.dtype()), 8)),
      kernel_(plan_kernel("ks_take_sample", array.device(), word_bytes_)),
      ring_(slots_ * array.nbytes(), array.device()),
      aside_(ring_.size(), array.device()),
      transfers_{{{PinnedBuffer(ring_.size(), array.device())}, {PinnedBuffer(ring_.size(), array.device())}}} {
  if (!source.is_contiguous()) describe_layout();
  restart(steps);
}

void ProbeState::describe_layout() {
  const auto word = static_cast<std::int64_t>(word_bytes_);
  Shape axes;
  if (size_of(source.dtype()) > word_bytes_) axes = {2, 1};
  for (int axis = source.ndim() - 1; axis > 0; --axis)
    axes.insert(axes.end(), {source.shape()[axis], source.strides()[axis] / word});
  slowest_stride_ = source.strides()[0] / word;
  if (axes.empty()) return;
  axes_ = View(Buffer(8 * axes.size(), source.device()), DType::Int64, {std::ssize(axes)});
  source.device().queue().upload(*axes_, axes.data(), 8 * axes.size());
}

void ProbeState::sample(std::int64_t steps, const View* counter) const {
  if (source.size() == 0) return;
  const std::int64_t words = source.nbytes() / static_cast<std::int64_t>(word_bytes_);
  const View ring = part_of(ring_, 0, slots_);
  const std::array<Argument, 10> arguments{counter != nullptr ? Argument(*counter) : nullptr,
                                           steps,
                                           every,
                                           slots_,
                                           source,
                                           words,
                                           slowest_stride_,
                                           axes_ ? Argument(*axes_) : nullptr,
                                           static_cast<int>(axes_ ? axes_->size() / 2 : 0),
                                           ring};
  const double bytes = 2.0 * static_cast<double>(source.nbytes()) / static_cast<double>(counter != nullptr ? every : 1);
  kernel_.launch_unchecked(source.device().queue(), striding_geometry(source.device(), words, "probe", bytes),
                           arguments);
}

std::int64_t ProbeState::steps_until_full(std::int64_t steps) const {
  const std::int64_t free = slots_ - steps / every % slots_;
  return free > INT64_MAX / every ? INT64_MAX : free * every - steps % every;
}

View ProbeState::part_of(const Buffer& buffer, std::int64_t first, std::int64_t count) const {
  return {buffer, DType::UInt8, {count * source.nbytes()}, {1}, first * source.nbytes()};
}

void ProbeState::serve(std::int64_t steps, bool took_samples) {
  const std::lock_guard lock(mutex_);
  if (steps % every == 0 && !took_samples) sample(steps);
  steps_ = steps;
  if (steps_until_full(steps - 1) == 1) drain();
}

void ProbeState::drain() {
  const std::int64_t count = steps_ / every - drained_;
  if (count == 0) return;
  collect(transfers_[0]);
  const Device device = source.device();
  const View aside = part_of(aside_, 0, count);
  device.queue().copy(aside, part_of(ring_, drained_ % slots_, count));
  handle_to<Queue>(std::shared_ptr<Lane>(std::shared_ptr<void>(), &state_of(device).side_lane(0)))
      .download(transfers_[0].memory, aside);
  transfers_[0].bytes = aside.nbytes();
  std::swap(transfers_[0], transfers_[1]);
  drained_ += count;
}

void ProbeState::collect(Transfer& transfer) {
  if (transfer.bytes == 0) return;
  const std::byte* data = transfer.memory.data();
  collected_.emplace_back(data, data + transfer.bytes);
  transfer.bytes = 0;
}

View ProbeState::read(const Device& to) {
  const std::lock_guard lock(mutex_);
  drain();
  for (Transfer& transfer : transfers_) collect(transfer);
  Shape shape = source.shape();
  shape.insert(shape.begin(), drained_ - first_);
  const Buffer all(byte_size(source.dtype(), shape), to);
  std::int64_t done = 0;
  for (const std::vector<std::byte>& piece : collected_) {
    to.queue().upload(View(all, DType::UInt8, {std::ssize(piece)}, {1}, done), piece.data(), piece.size());
    done += std::ssize(piece);
  }
  return {all, source.dtype(), shape};
}

std::vector<std::int64_t> ProbeState::sampled_steps() {
  const std::lock_guard lock(mutex_);
  std::vector<std::int64_t> numbers;
  for (std::int64_t sample = first_; sample < steps_ / every; ++sample) numbers.push_back((sample + 1) * every);
  return numbers;
}

void ProbeState::restart(std::optional<std::int64_t> steps) {
  const std::lock_guard lock(mutex_);
  steps_ = steps.value_or(steps_);
  first_ = drained_ = steps_ / every;
  for (Transfer& transfer : transfers_) transfer.bytes = 0;
  collected_.clear();
}

}  // namespace kernsmith::detail
