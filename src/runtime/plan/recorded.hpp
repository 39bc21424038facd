#pragma once

#include "runtime/command.hpp"

namespace kernsmith::detail {

/// A command that owns its parts, and keeps alive all that it uses.
class Recorded {
 public:
  Recorded(const Command& command, std::string name);

  /// It refers to this object.
  Command command();

  /// Takes the present values of its scalars. True if one has changed.
  bool refresh_scalars();
  bool has_scalars() const { return !scalars_.empty(); }

  /// Makes it read `memory` that many bytes further on.
  void shift(const backend::Memory* memory, std::size_t bytes);

  /// Null unless it is a transfer.
  PinnedStorage* pinned() const;
  bool is_library_call() const { return gemm_ || fft_; }
  std::string_view kind() const { return kind_of(command_.action); }
  double bytes() const { return command_.work.bytes; }

  std::string label;
  std::vector<Access> accesses;
  bool touches_everything;

 private:
  struct ScalarUse {
    std::size_t argument;
    Parameter parameter;
    std::shared_ptr<const ScalarState> scalar;
    std::optional<std::uint64_t> version = {};
  };

  void take_launch(Command::Launch& launch);

  Command command_;
  std::vector<backend::Argument> arguments_;
  std::vector<std::vector<std::byte>> values_;  ///< For each argument; or a fill's pattern.
  std::optional<backend::Gemm> gemm_;
  std::optional<backend::Fft> fft_;
  std::vector<ScalarUse> scalars_;
  std::vector<std::shared_ptr<void>> kept_;
};

}  // namespace kernsmith::detail
