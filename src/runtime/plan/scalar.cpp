#include "base/errors.hpp"
#include "base/internals.hpp"
#include "runtime/argument_checks.hpp"
#include "runtime/device_state.hpp"
#include "runtime/numbers.hpp"
#include "runtime/plan/recording.hpp"
#include "runtime/plan/scalar_state.hpp"

namespace kernsmith {
namespace {

using detail::ScalarState;

ScalarState::Bytes converted(const Argument& number, DType dtype) {
  alignas(8) ScalarState::Bytes bytes{};
  if (number.kind() != Argument::Kind::Number)
    fail<ArgumentError>("a scalar takes a number, and got {}", detail::describe(number));
  if (!detail::convert_number(number.dtype(), number.data(), dtype, bytes.data())) {
    fail<ArgumentError>("a scalar of {} cannot take {}", name_of(dtype),
                        detail::describe_misfit(number.dtype(), number.data(), dtype));
  }
  return bytes;
}

// A fill, since an upload would wait for the queue.
void write_to_device(const ScalarState& scalar, const View& view) {
  const std::size_t size = size_of(scalar.dtype);
  const detail::Access access{state_of(view.buffer()).usage, true};
  detail::DeviceState& device = state_of(scalar.device);
  device.submit(device.default_lane,
                {.label = "fill",
                 .action = detail::Command::Fill{detail::region_of(view), size, {scalar.bytes.data(), size}},
                 .accesses = {&access, 1},
                 .work = {static_cast<double>(size)}});
}

}  // namespace

Scalar::Scalar(const Argument& number, DType dtype, const Device& device)
    : state_(std::make_shared<ScalarState>(dtype, device)) {
  state_->bytes = converted(number, dtype);
}

void Scalar::set(const Argument& number) const {
  if (detail::Recording::current() != nullptr)
    fail<ArgumentError>("cannot set a scalar while a plan is recorded; set it between runs, or in a host step");
  const ScalarState::Bytes bytes = converted(number, state_->dtype);
  const std::lock_guard lock(state_->mutex);
  if (bytes == state_->bytes) return;
  state_->bytes = bytes;
  ++state_->version;
  if (state_->writable) write_to_device(*state_, *state_->writable);
}

void Scalar::read(DType type, void* to) const { std::memcpy(to, converted(*this, type).data(), size_of(type)); }

DType Scalar::dtype() const { return state_->dtype; }

const View& Scalar::view() const {
  const std::lock_guard lock(state_->mutex);
  if (!state_->on_device) {
    const detail::Unrecorded at_once;
    state_->writable = View(Buffer(size_of(state_->dtype), state_->device), state_->dtype, {});
    write_to_device(*state_, *state_->writable);
    state_->on_device = state_->writable->read_only();
  }
  return *state_->on_device;
}

Argument::Argument(const Scalar& scalar) : Argument(Kind::Number, scalar.dtype(), &state_of(scalar), 1) {
  std::memcpy(number_, state_of(scalar).value().data(), sizeof number_);
}

}  // namespace kernsmith
