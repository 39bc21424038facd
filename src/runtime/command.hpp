#pragma once

#include <kernsmith/argument.hpp>
#include <kernsmith/geometry.hpp>
#include <variant>

#include "backend/backend.hpp"

namespace kernsmith::detail {

class Deferred;
struct KernelState;
struct Lane;
struct PinnedStorage;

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
  std::weak_ptr<void> owner;                      ///< What a plan holds to keep the memory.
};

struct Access {
  Usage* usage;
  bool writes;
};

/// One piece of work for a queue. It refers to its parts, and lives only until it has been submitted.
struct Command {
  struct Launch {
    const backend::Function* function;
    backend::LaunchShape shape;
    std::span<const backend::Argument> arguments;
    /// What `arguments` were made from. A plan's commands no longer have these.
    const KernelState* kernel = nullptr;
    std::span<const Argument> given = {};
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
    PinnedStorage* pinned;
  };
  struct Download {
    void* to;
    backend::Region from;
    std::size_t bytes;
    PinnedStorage* pinned;
  };
  struct CopyTexels {
    const backend::HardwareTexture* texture;
    backend::Region texels;
    bool into_texture;
  };
  /// Many commands of a plan. With no graph it runs nothing, and only waits for the work that it conflicts with.
  struct Replay {
    const backend::Graph* graph;
  };
  using Action =
      std::variant<Launch, Copy, Fill, Upload, Download, CopyTexels, const backend::Gemm*, const backend::Fft*, Replay>;

  std::string_view label;
  Action action;
  std::span<const Access> accesses;
  /// It may follow pointers to any memory of the device.
  bool touches_everything = false;
  Work work = {};
  bool bytes_are_guessed = false;
};

/// Hands any action but a Replay to a stream or a graph.
void dispatch(backend::Operations& to, const Command::Action& action);

/// "kernel", "library", "copy" or "transfer".
std::string_view kind_of(const Command::Action& action);

/// The bytes of the arrays among a launch's arguments. One that is given twice counts once.
double bytes_of(std::span<const Argument> arguments);

/// With the sizes of its arrays as its bytes, if it is a launch that declares none.
Command with_known_work(Command command);

}  // namespace kernsmith::detail
