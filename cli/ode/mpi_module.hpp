#pragma once

#include <string>
#include <string_view>

namespace kernsmith::cli {

/// All that the command needs of MPI. It lives in a module of its own, so that the command starts where MPI is missing.
/// A failure of MPI ends all ranks.
struct MpiModule {
  int rank, size;
  int rank_on_node;
  void (*send)(int to, std::string_view message);
  std::string (*receive)(int from);
  void (*finish)();
};

/// Starts MPI. Once for a process.
extern "C" const MpiModule* kernsmith_start_mpi();

}  // namespace kernsmith::cli
