#pragma once

#include <mutex>

#include "runtime/command.hpp"

namespace kernsmith::detail {

/// Moves large amounts of pageable memory through pinned buffers on several threads. A driver does this on one thread,
/// which copies at a fraction of the speed of the bus.
class Staging {
 public:
  /// Below this many bytes, starting the threads costs more than they gain.
  static constexpr std::size_t worthwhile = 16 << 20;

  /// These return when the transfer is done; false if there is no pinned memory for it, and then they did nothing.
  bool upload(backend::Device& driver, backend::Stream& stream, const Command::Upload& upload);
  bool download(backend::Device& driver, backend::Stream& stream, const Command::Download& download);

 private:
  template <class Start, class Finish>
  bool run(backend::Device& driver, backend::Stream& stream, std::size_t bytes, Start start, Finish finish);

  std::mutex mutex_;
  std::unique_ptr<backend::PinnedMemory> pinned_;
};

}  // namespace kernsmith::detail
