#include "runtime/command.hpp"

#include <algorithm>

namespace kernsmith::detail {

void dispatch(backend::Operations& to, const Command::Action& action) {
  if (const auto* launch = std::get_if<Command::Launch>(&action)) {
    to.launch(*launch->function, launch->shape, launch->arguments);
  } else if (const auto* copy = std::get_if<Command::Copy>(&action)) {
    to.copy(copy->to, copy->from, copy->bytes);
  } else if (const auto* fill = std::get_if<Command::Fill>(&action)) {
    to.fill(fill->to, fill->bytes, fill->pattern);
  } else if (const auto* upload = std::get_if<Command::Upload>(&action)) {
    to.upload(upload->to, upload->from, upload->bytes, upload->pinned != nullptr);
  } else if (const auto* download = std::get_if<Command::Download>(&action)) {
    to.download(download->to, download->from, download->bytes, download->pinned != nullptr);
  } else if (const auto* texels = std::get_if<Command::CopyTexels>(&action)) {
    to.copy_texels(*texels->texture, texels->texels, texels->into_texture);
  } else if (const auto* gemm = std::get_if<const backend::Gemm*>(&action)) {
    to.gemm(**gemm);
  } else if (const auto* fft = std::get_if<const backend::Fft*>(&action)) {
    to.fft(**fft);
  }
}

std::string_view kind_of(const Command::Action& action) {
  if (std::holds_alternative<Command::Launch>(action)) return "kernel";
  if (std::holds_alternative<Command::Upload>(action) || std::holds_alternative<Command::Download>(action))
    return "transfer";
  if (std::holds_alternative<const backend::Gemm*>(action) || std::holds_alternative<const backend::Fft*>(action))
    return "library";
  return "copy";
}

double bytes_of(std::span<const Argument> arguments) {
  double total = 0;
  for (auto each = arguments.begin(); each != arguments.end(); ++each) {
    if (each->kind() != Argument::Kind::View) continue;
    const View& view = each->as_view();
    const auto is_same = [&](const Argument& other) {
      return other.kind() == Argument::Kind::View && other.as_view().buffer() == view.buffer() &&
             other.as_view().offset() == view.offset() && other.as_view().size() == view.size();
    };
    if (std::any_of(arguments.begin(), each, is_same)) continue;
    auto bytes = static_cast<double>(view.nbytes());
    for (int axis = 0; axis < view.ndim() && bytes > 0; ++axis) {
      if (view.strides()[axis] == 0) bytes /= static_cast<double>(view.shape()[axis]);
    }
    total += bytes;
  }
  return total;
}

Command with_known_work(Command command) {
  const auto* launch = std::get_if<Command::Launch>(&command.action);
  if (launch != nullptr && command.work.bytes == 0) {
    command.work.bytes = bytes_of(launch->given);
    command.bytes_are_guessed = true;
  }
  return command;
}

}  // namespace kernsmith::detail
