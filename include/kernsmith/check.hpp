#pragma once

#include <array>
#include <cstdint>
#include <kernsmith/error.hpp>
#include <memory>
#include <vector>

namespace kernsmith {

/// One mistake in a kernel that was built with `ProgramOptions::check`.
struct Finding {
  enum class Kind {
    OutOfBounds,
    Barrier,  ///< Only some threads of a block reach it.
    Race,     ///< The result depends on the order of the threads.
    Fault,    ///< What ended the launch early.
    Misaligned,
  };

  Kind kind = Kind::Fault;
  std::string file;
  int line = 0;
  /// The first thread that made it.
  std::array<std::uint32_t, 3> thread{};
  std::array<std::uint32_t, 3> block{};
  std::uint64_t count = 1;
  /// Names the thread and what it did, without the file and the line.
  std::string message;
};

/// "out of bounds", "barrier", "race", "fault" or "misaligned".
std::string_view name_of(Finding::Kind kind);

/// Thrown by a checked launch with findings. Its arrays then hold what that launch left in them.
class CheckError : public Error {
 public:
  CheckError(const std::string& kernel, std::vector<Finding> findings);

  const std::vector<Finding>& findings() const { return *findings_; }

 private:
  std::shared_ptr<const std::vector<Finding>> findings_;
};

}  // namespace kernsmith
