#include <algorithm>
#include <kernsmith/queue.hpp>

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "base/text.hpp"
#include "runtime/device_state.hpp"
#include "runtime/layout.hpp"
#include "runtime/numbers.hpp"
#include "runtime/plan/kernels.hpp"
#include "runtime/plan/recording.hpp"
#include "runtime/waiting.hpp"

namespace kernsmith {

using detail::Access;
using detail::Command;
using detail::region_of;

namespace detail {

struct EventState {
  DeviceState* device;
  std::unique_ptr<backend::Event> event;

  ~EventState() {
    if (device->is_inherited()) leave_to_parent(std::move(event));
  }
};

}  // namespace detail

namespace {

Access reading(const View& view) { return {state_of(view.buffer()).usage, false}; }
Access writing(const View& view) { return {state_of(view.buffer()).usage, true}; }

void check_view(const Queue& queue, std::string_view operation, const View& view, bool written) {
  if (view.device() != queue.device()) {
    fail<ArgumentError>("cannot {} an array on {} through a queue of {}", operation, view.device().id(),
                        queue.device().id());
  }
  if (written && view.is_read_only()) fail<ArgumentError>("cannot {} a read-only array", operation);
}

void check_size(std::string_view operation, const View& view, std::size_t bytes) {
  if (bytes == static_cast<std::size_t>(view.nbytes())) return;
  fail<ArgumentError>("cannot {} an array of {} bytes with {} bytes of host memory", operation, view.nbytes(), bytes);
}

template <class Action>
void submit(const Queue& queue, std::string_view label, const Action& action, std::initializer_list<Access> accesses) {
  if (action.bytes == 0) return;
  detail::Lane& lane = state_of(queue);
  const double moved = static_cast<double>(action.bytes) * (std::is_same_v<Action, Command::Copy> ? 2 : 1);
  lane.device->submit(
      lane, {.label = label, .action = action, .accesses = {accesses.begin(), accesses.size()}, .work = {moved}});
}

// All bytes between a view's first element and its last.
View bytes_under(const View& view) {
  const detail::Extent extent = detail::extent_of(view);
  return {view.buffer(), DType::UInt8, {extent.end - extent.begin}, {1}, extent.begin};
}

std::vector<std::byte> download_all(const View& view, const Queue& queue) {
  std::vector<std::byte> bytes(view.nbytes());
  queue.download(bytes.data(), bytes.size(), view);
  return bytes;
}

std::byte* pinned_part(const Queue& queue, const PinnedBuffer& pinned, std::size_t offset, const View& view) {
  if (state_of(pinned).device != state_of(queue).device) {
    fail<ArgumentError>("the memory was pinned for {}, not for {}", state_of(pinned).device->info.id,
                        queue.device().id());
  }
  if (!view.is_contiguous()) fail<ArgumentError>("a copy with pinned memory needs a contiguous array");
  if (offset > pinned.size() || static_cast<std::size_t>(view.nbytes()) > pinned.size() - offset) {
    fail<ArgumentError>("{} bytes from offset {} do not fit a pinned buffer of {}", view.nbytes(), offset,
                        pinned.size());
  }
  return state_of(pinned).memory->data + offset;
}

}  // namespace

void Event::wait() const {
  state_->device->explaining_faults([&] { detail::await(*state_->event); });
}

bool Event::is_done() const {
  return state_->device->explaining_faults([&] { return state_->event->is_done(); });
}

double Event::seconds_since(const Event& start) const {
  if (start.state_->device != state_->device) {
    fail<ArgumentError>("cannot time an event of {} against one of {}", state_->device->info.id,
                        start.state_->device->info.id);
  }
  start.wait();
  wait();
  return state_->event->seconds_since(*start.state_->event);
}

Queue::Queue(const Device& device) {
  detail::DeviceState& state = state_of(device);
  detail::Lane* lane = state.explaining_faults([&] { return &state.timeline.acquire(state, *state.driver); });
  lane_.reset(lane, [](detail::Lane* released) {
    if (!released->device->is_inherited()) released->device->timeline.release(*released);
  });
}

Device Queue::device() const { return handle_to<Device>(*lane_->device); }

void Queue::copy(const View& to, const View& from) const {
  if (to.dtype() != from.dtype() || to.shape() != from.shape()) {
    fail<ArgumentError>("cannot copy {} with shape {} into {} with shape {}", name_of(from.dtype()),
                        format_shape(from.shape()), name_of(to.dtype()), format_shape(to.shape()));
  }
  check_view(*this, "copy into", to, true);
  if (from.device() != device() || !to.is_contiguous() || !from.is_contiguous()) {
    const std::vector<std::byte> bytes = download_all(from, from.device() == device() ? *this : from.device().queue());
    upload(to, bytes.data(), bytes.size());
  } else if (detail::may_overlap(to, from)) {
    const View between(Buffer(from.nbytes(), device()), from.dtype(), from.shape());
    copy(between, from);
    copy(to, between);
  } else {
    submit(*this, "copy", Command::Copy{region_of(to), region_of(from), static_cast<std::size_t>(to.nbytes())},
           {reading(from), writing(to)});
  }
}

void Queue::fill(const View& to, const Argument& number) const {
  check_view(*this, "fill", to, true);
  if (number.kind() != Argument::Kind::Number) fail<ArgumentError>("an array can only be filled with a number");
  detail::refuse_recorded_scalar(number, "fill an array with");
  std::array<std::byte, 16> element{};
  if (!detail::convert_number(number.dtype(), number.data(), to.dtype(), element.data())) {
    fail<ArgumentError>("cannot fill an array of {} with {}", name_of(to.dtype()),
                        detail::describe_misfit(number.dtype(), number.data(), to.dtype()));
  }
  if (!to.is_contiguous()) {
    const View packed(Buffer(to.nbytes(), device()), to.dtype(), to.shape());
    fill(packed, number);
    return copy(to, packed);
  }
  // Drivers are fastest with the shortest pattern.
  std::size_t size = size_of(to.dtype());
  while (size > 1 && std::equal(element.begin(), element.begin() + size / 2, element.begin() + size / 2)) size /= 2;
  // A graph's own fills take no wide pattern, and twice as long to start as a kernel.
  if (detail::Recording::current() != nullptr && lane_->device->driver->has_graphs &&
      (size > 4 || to.size() <= 1 << 18))
    return detail::fill_by_kernel(to, element);
  submit(*this, "fill", Command::Fill{region_of(to), static_cast<std::size_t>(to.nbytes()), {element.data(), size}},
         {writing(to)});
}

void Queue::upload(const View& to, const void* from, std::size_t bytes) const {
  check_view(*this, "upload to", to, true);
  check_size("upload to", to, bytes);
  if (to.is_contiguous())
    return submit(*this, "upload", Command::Upload{region_of(to), from, bytes, nullptr}, {writing(to)});
  const View under = bytes_under(to);
  std::vector<std::byte> spread = download_all(under, *this);
  detail::scatter(to, static_cast<const std::byte*>(from), spread.data());
  upload(under, spread.data(), spread.size());
}

void Queue::download(void* to, std::size_t bytes, const View& from) const {
  check_view(*this, "download", from, false);
  check_size("download", from, bytes);
  if (from.is_contiguous())
    return submit(*this, "download", Command::Download{to, region_of(from), bytes, nullptr}, {reading(from)});
  detail::gather(from, download_all(bytes_under(from), *this).data(), static_cast<std::byte*>(to));
}

void Queue::upload(const View& to, const PinnedBuffer& from, std::size_t offset) const {
  check_view(*this, "upload to", to, true);
  const Command::Upload action{region_of(to), pinned_part(*this, from, offset, to),
                               static_cast<std::size_t>(to.nbytes()), &state_of(from)};
  submit(*this, "upload", action, {{&state_of(from).usage, false}, writing(to)});
  state_of(from).note_copy(*lane_);
}

void Queue::download(const PinnedBuffer& to, const View& from, std::size_t offset) const {
  check_view(*this, "download", from, false);
  const Command::Download action{pinned_part(*this, to, offset, from), region_of(from),
                                 static_cast<std::size_t>(from.nbytes()), &state_of(to)};
  submit(*this, "download", action, {reading(from), {&state_of(to).usage, true}});
  state_of(to).note_copy(*lane_);
}

Event Queue::record() const {
  auto state = std::make_shared<detail::EventState>();
  state->device = lane_->device;
  state->event = lane_->device->explaining_faults([&] { return lane_->stream->record(true); });
  return handle_to<Event>(std::move(state));
}

void Queue::wait(const Event& event) const {
  if (state_of(event).device != lane_->device) return event.wait();
  lane_->device->explaining_faults([&] { lane_->stream->wait(*state_of(event).event); });
}

std::uint64_t Queue::native_stream() const { return lane_->stream->handle(); }

void Queue::wait_for_stream(std::uint64_t stream) const {
  lane_->device->explaining_faults([&] { lane_->stream->order(stream, true); });
}

void Queue::make_stream_wait(std::uint64_t stream) const {
  lane_->device->explaining_faults([&] { lane_->stream->order(stream, false); });
}

void Queue::wait_for_uses(const View& view) const {
  check_view(*this, "share", view, false);
  if (detail::Recording::current() != nullptr)
    fail<ArgumentError>("an array cannot be handed to another library while a plan is recorded; use a host step");
  const Access access = writing(view);
  lane_->device->submit(
      *lane_,
      {.label = lane_->device->timeline.last_kernel(), .action = Command::Replay{nullptr}, .accesses = {&access, 1}});
}

bool Queue::is_done() const {
  return lane_->device->explaining_faults([&] { return lane_->device->timeline.is_done(*lane_); });
}

void Queue::synchronize() const { lane_->device->synchronize(*lane_); }

}  // namespace kernsmith
