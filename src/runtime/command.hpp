#pragma once

#include <variant>

#include "backend/backend.hpp"

namespace kernsmith::detail {

class Deferred;
struct Lane;

/// A place in one lane's work.
struct Mark {
  Lane* lane = nullptr;
  std::uint64_t ticket = 0;
};

/// Who last wrote a piece of memory, and who has read it since. Guarded by its device's Timeline.
struct Usage {
  Mark writer;
  std::vector<Mark> readers;                      ///< At most one for each lane.
  std::vector<std::weak_ptr<Deferred>> deferred;  ///< Guarded by its device's DeferredReads.
};

struct Access {
  Usage* usage;
  bool writes;
};

/// What a command declares that it does.
struct Work {
  double bytes = 0;
  double flops = 0;
};

/// One piece of work for a queue. It refers to its parts, and lives only until it has been submitted.
struct Command {
  struct Launch {
    const backend::Function* function;
    backend::LaunchShape shape;
    std::span<const backend::Argument> arguments;
  };
  struct Copy {
    backend::Region to;
    backend::Region from;
    std::size_t bytes;
  };
  struct Fill {
    backend::Region to;
    std::size_t bytes;
    std::span<const std::byte> pattern;
  };
  struct Upload {
    backend::Region to;
    const void* from;
    std::size_t bytes;
    bool pinned;
  };
  struct Download {
    void* to;
    backend::Region from;
    std::size_t bytes;
    bool pinned;
  };

  struct CopyTexels {
    const backend::HardwareTexture* texture;
    backend::Region texels;
    bool into_texture;
  };

  std::string_view label;
  std::variant<Launch, Copy, Fill, Upload, Download, CopyTexels, const backend::Gemm*, const backend::Fft*> action;
  std::span<const Access> accesses;
  /// It may follow pointers to any memory of the device.
  bool touches_everything = false;
  Work work = {};
};

}  // namespace kernsmith::detail
