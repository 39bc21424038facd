#include "runtime/argument_checks.hpp"

#include "base/errors.hpp"
#include "base/internals.hpp"
#include "base/text.hpp"
#include "runtime/device_state.hpp"
#include "runtime/layout.hpp"
#include "runtime/numbers.hpp"

namespace kernsmith::detail {
namespace {

bool holds_elements_of(const Parameter& parameter, DType dtype) {
  if (!parameter.dtype || parameter.dtype == dtype) return true;
  if (parameter.is_char) return size_of(dtype) == 1;
  return is_complex(dtype) && parameter.dtype == real_type(dtype) && parameter.lanes % 2 == 0;
}

// An element of several numbers must not straddle rows, and the bytes of a struct are exactly one row.
Misfit check_compound(const Parameter& parameter, const View& view) {
  const auto size = static_cast<std::int64_t>(parameter.size);
  const std::int64_t row =
      view.ndim() > 1 ? view.shape().back() * static_cast<std::int64_t>(size_of(view.dtype())) : view.nbytes();
  const bool of_structs = !parameter.dtype && view.dtype() == DType::UInt8 && view.ndim() > 1;
  std::int64_t rows = row;
  for (int axis = view.ndim() - 2; axis > 0 && rows < size && !of_structs && parameter.lanes != 3; --axis)
    rows *= view.shape()[axis];
  const bool one_element = view.nbytes() == size && !of_structs;
  if (!one_element && (of_structs ? row != size : rows % size != 0)) {
    return fmt::format("{}, whose {} {} bytes where an element has {}", describe(view),
                       view.ndim() > 1 ? "rows have" : "length is", row, size);
  }
  if (!view.is_aligned(parameter.alignment)) {
    if (state_of(view.buffer()).is_foreign)
      return fmt::format("memory whose address is not a multiple of {}", parameter.alignment);
    return fmt::format("a view that starts {} bytes into its buffer, which is not a multiple of {}", view.offset(),
                       parameter.alignment);
  }
  return std::nullopt;
}

}  // namespace

std::string describe(const Argument& argument) {
  switch (argument.kind()) {
    case Argument::Kind::Number: return is_complex(argument.dtype()) ? "a complex number" : "one number";
    case Argument::Kind::Numbers: return format_count(argument.count(), "number");
    case Argument::Kind::Bytes: return fmt::format("a struct of {} bytes", argument.count());
    case Argument::Kind::Local: return "local memory";
    case Argument::Kind::Texture: return "a texture";
    case Argument::Kind::Null: return "a null pointer";
    default:
      return fmt::format("an array of {} with shape {}", name_of(argument.as_view().dtype()),
                         format_shape(argument.as_view().shape()));
  }
}

Misfit check_array(const Parameter& parameter, const View& view, const DeviceState& device) {
  const DeviceState& home = *state_of(view.buffer()).device;
  if (&home != &device) {
    home.check_process();
    return fmt::format("an array on {}, where the kernel is on {}", home.info.id, device.info.id);
  }
  if (!holds_elements_of(parameter, view.dtype())) return describe(view);
  if (!view.is_contiguous()) {
    return fmt::format("an array that is not contiguous (shape {}, strides {}); pass a copy",
                       format_shape(view.shape()), format_shape(view.strides()));
  }
  if (view.is_read_only() && !parameter.is_const) return "a read-only array, which needs a const pointer";
  const bool compound = parameter.size > 0 && (!parameter.dtype || parameter.lanes > 1);
  return compound && view.size() > 0 ? check_compound(parameter, view) : std::nullopt;
}

Misfit convert_value(const Parameter& parameter, const Argument& argument, std::byte* to) {
  if (argument.kind() == Argument::Kind::Bytes) {
    if (argument.count() != parameter.size || (parameter.lanes == 1 && !is_complex(*parameter.dtype)))
      return describe(argument);
    std::memcpy(to, argument.data(), parameter.size);
    return std::nullopt;
  }
  if (argument.kind() == Argument::Kind::View && argument.as_view().ndim() == 0)
    return describe(argument) + "; read its number with item(), or let the kernel take a const pointer";
  if (argument.kind() != Argument::Kind::Number && argument.kind() != Argument::Kind::Numbers)
    return describe(argument);
  DType given = argument.dtype();
  std::size_t count = argument.count();
  if (!parameter.dtype) {
    if (argument.kind() == Argument::Kind::Number || count * size_of(given) != parameter.size)
      return describe(argument);
    std::memcpy(to, argument.data(), parameter.size);
    return std::nullopt;
  }
  if (is_complex(given) && parameter.lanes == 2 && is_floating(*parameter.dtype)) {
    given = real_type(given);
    count *= 2;
  }
  if (count != parameter.lanes) return describe(argument);
  const DType wanted = parameter.is_char && given == DType::UInt8 ? given : *parameter.dtype;
  if (count == 3) std::memset(to, 0, parameter.size);
  const auto* from = static_cast<const std::byte*>(argument.data());
  for (std::size_t i = 0; i < count; ++i, from += size_of(given), to += size_of(wanted)) {
    if (!convert_number(given, from, wanted, to)) return describe_misfit(given, from, wanted);
  }
  return std::nullopt;
}

}  // namespace kernsmith::detail
